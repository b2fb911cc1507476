"""Whole-mask corrections. Their reach is a share of the image, so they look alike at any size."""

from collections.abc import Callable

import cv2
import numpy as np

from ..imaging.arrays import Mask, as_bytes


def step_of(mask: Mask) -> int:
    """How many pixels one grow or shrink moves the outline."""
    return max(1, round(max(mask.shape) / 300))


def _fill_holes(mask: Mask, step: int) -> Mask:
    outside = np.pad(as_bytes(mask), 1)
    cv2.floodFill(outside, None, (0, 0), (1,))
    return outside[1:-1, 1:-1] != 1


def _keep_largest(mask: Mask, step: int) -> Mask:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(as_bytes(mask))
    return labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()


def _smooth(mask: Mask, step: int) -> Mask:
    # Three box filters come close to a Gaussian, at a cost that does not grow with its width.
    coverage = as_bytes(mask)
    for _ in range(3):
        coverage = cv2.blur(coverage, (4 * step + 1,) * 2, borderType=cv2.BORDER_REPLICATE)
    return coverage > 127


def _grow(mask: Mask, step: int) -> Mask:
    return cv2.distanceTransform(as_bytes(~mask), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) <= step


def _shrink(mask: Mask, step: int) -> Mask:
    return mask if mask.all() else ~_grow(~mask, step)


TOOLS: dict[str, Callable[[Mask, int], Mask]] = {
    "fill": _fill_holes,
    "largest": _keep_largest,
    "smooth": _smooth,
    "grow": _grow,
    "shrink": _shrink,
}


def apply_tool(name: str, mask: Mask) -> Mask:
    """The image's edge is not an outline: a lesion that runs off it stays on it."""
    if not mask.any():
        return mask
    step = step_of(mask)
    reach = 6 * step + 1
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    around = np.s_[max(0, y - reach) : y + height + reach, max(0, x - reach) : x + width + reach]
    result = np.zeros_like(mask)
    result[around] = TOOLS[name](mask[around], step)
    return result
