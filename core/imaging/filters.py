"""Preprocessing operations. Each takes an RGB image and gives a new one of the same size."""

import cv2
import numpy as np

from .arrays import Array, Image
from .scalers import scale


def _as_image(values: Array) -> Image:
    return np.rint(values).clip(0, 255).astype(np.uint8)


def _look_up(image: Image, levels: Array) -> Image:
    return cv2.LUT(image, _as_image(levels))


def stretch_contrast(image: Image, clip_percent: float = 0) -> Image:
    """One minimum and maximum for all channels, mapped to 0 and 255. A flat image is unchanged."""
    ends = [clip_percent, 100 - clip_percent]
    low, high = np.percentile(image, ends) if clip_percent else (image.min(), image.max())
    if low == high:
        return image
    return _look_up(image, (np.arange(256.0) - low) * 255 / (float(high) - low))


def clahe(image: Image, clip_limit: float = 2, tiles: int = 8) -> Image:
    """On lightness alone, so that hues stay."""
    lab = cv2.cvtColor(image, cv2.COLOR_RGB2LAB)
    lab[..., 0] = cv2.createCLAHE(clip_limit, (tiles, tiles)).apply(lab[..., 0])
    return cv2.cvtColor(lab, cv2.COLOR_LAB2RGB)


def gamma(image: Image, exponent: float) -> Image:
    return _look_up(image, 255 * np.linspace(0, 1, 256) ** exponent)


def scale_channels(image: Image, gains: Array) -> Image:
    return cv2.transform(image, np.diag(gains))


def shades_of_gray(image: Image, power: int = 6) -> Image:
    """Divides by the light's colour, taken as each channel's Minkowski mean (Finlayson, 2004)."""
    powers = cv2.LUT(image, np.linspace(0, 1, 256) ** power)
    light = np.array(cv2.mean(powers)[:3]) ** (1 / power) + 1e-6
    return scale_channels(image, np.sqrt(np.mean(light**2)) / light)


def laplacian_hair(image: Image, sensitivity: float = 3) -> Array:
    """0/255: where the Laplacian stands `sensitivity` robust deviations above the rest."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    ridges = cv2.Laplacian(cv2.GaussianBlur(grey, (0, 0), 1), cv2.CV_32F)
    deviation = 1.4826 * np.median(np.abs(ridges - np.median(ridges)))
    hair = (ridges > max(2 * sensitivity, sensitivity * deviation)).astype(np.uint8) * 255
    square = np.ones((3, 3), np.uint8)
    return cv2.dilate(cv2.morphologyEx(hair, cv2.MORPH_CLOSE, square), square)


def remove_hair_laplacian(image: Image, sensitivity: float = 3) -> Image:
    return cv2.inpaint(image, laplacian_hair(image, sensitivity), 3, cv2.INPAINT_TELEA)


def remove_hair_black_hat(image: Image, width: int = 9, threshold: int = 14) -> Image:
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (width, width))
    dips = cv2.morphologyEx(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.MORPH_BLACKHAT, cross)
    return cv2.inpaint(image, (dips > threshold).astype(np.uint8), 3, cv2.INPAINT_TELEA)


def gaussian(image: Image, sigma: float) -> Image:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def median(image: Image, width: int = 3) -> Image:
    return cv2.medianBlur(image, width)


def non_local_means(image: Image, strength: float = 10, window: int = 9) -> Image:
    # OpenCV's conversion to Lab takes blue first.
    blue_first = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    smooth = cv2.fastNlMeansDenoisingColored(blue_first, None, strength, strength, 7, window)
    return cv2.cvtColor(smooth, cv2.COLOR_BGR2RGB)


def _wiener_channel(channel: Array, strength: float) -> Array:
    height, width = (side // 2 * 2 for side in channel.shape)
    even, odd = channel[0:height:2, :width], channel[1:height:2, :width]
    detail = (even[:, ::2] - even[:, 1::2] - odd[:, ::2] + odd[:, 1::2]) / 2
    noise = strength * np.median(np.abs(detail)) / 0.6745 if detail.size else 0
    spectrum = np.fft.fft2(channel - channel.mean())
    wrapped = np.pad(np.abs(spectrum).astype(float) ** 2 / channel.size, 2, "wrap")
    power = cv2.blur(wrapped, (5, 5))[2:-2, 2:-2]
    kept = np.maximum(power - noise**2, 0) / (power + 1e-12)
    return np.fft.ifft2(spectrum * kept.astype(np.float32)).real + channel.mean()


def wiener(image: Image, strength: float = 1) -> Image:
    """In the Fourier domain. `strength` multiplies the noise level that it estimates."""
    channels = cv2.split(image.astype(np.float32))
    return _as_image(np.dstack([_wiener_channel(channel, strength) for channel in channels]))


def rescale(image: Image, scaler: str, reach: float | None = None) -> Image:
    """A scaler's output as a picture: 0 to 1 fills 0 to 255, or minus to plus `reach` does."""
    values = scale(image, scaler)
    return _as_image(255 * (values if reach is None else 0.5 + values / (2 * reach)))
