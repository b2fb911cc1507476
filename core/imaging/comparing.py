"""Two versions of one picture, side by side and in numbers."""

import cv2
import numpy as np

from .arrays import Array, Image, Size, size_of
from .overlays import WHITE, cased_line


def zoomed(image: Image, zoom: float, centre: tuple[float, float], size: Size) -> Image:
    """`centre` runs from 0 to 1 over the places that the view can take. Pixels show when close."""
    width, height = size_of(image)
    across, down = max(1, round(width / zoom)), max(1, round(height / zoom))
    left, top = round(centre[0] * (width - across)), round(centre[1] * (height - down))
    way = cv2.INTER_NEAREST_EXACT if zoom >= 3 else cv2.INTER_CUBIC
    return cv2.resize(image[top : top + down, left : left + across], size, interpolation=way)


def wiped(before: Image, after: Image, share: float) -> Image:
    """`before` on the left, up to `share` of the width."""
    edge = round(share * before.shape[1])
    both = np.hstack([before[:, :edge], after[:, edge:]])
    cased_line(both, [np.array([[edge, 0], [edge, len(both)]], np.int32)], WHITE, 0.7)
    return both


def difference(before: Image, after: Image) -> tuple[Image, float]:
    """Mid-grey where nothing changed, and the gain that makes the changes visible."""
    change = after.astype(np.float32) - before
    gain = float(np.clip(np.floor(127 / max(1, np.percentile(np.abs(change), 99.5))), 1, 20))
    return (128 + gain * change).clip(0, 255).astype(np.uint8), gain


def histograms(image: Image) -> Array:
    """(3, 64): each channel's share of pixels, in bins of four levels."""
    counts = np.array([cv2.calcHist([image], [c], None, [64], [0, 256]).ravel() for c in range(3)])
    return counts / counts.sum(axis=1, keepdims=True)


def fidelity(reference: Image, image: Image) -> tuple[float | None, float | None]:
    """PSNR in dB, which identical pictures lack, and SSIM, which the very thin lack."""
    from skimage.metrics import structural_similarity

    psnr = None if np.array_equal(reference, image) else cv2.PSNR(reference, image)
    if min(size_of(image)) < 7:
        return psnr, None
    first, second = reference.astype(np.float32), image.astype(np.float32)
    return psnr, float(structural_similarity(first, second, data_range=255, channel_axis=2))  # type: ignore[no-untyped-call,unused-ignore]
