"""The array types that every part shares, and resizing for each."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

type Image = NDArray[Any]
"""(height, width, 3) uint8 RGB, upright."""
type Mask = NDArray[Any]
"""(height, width) bool. True is lesion."""
type Array = NDArray[Any]
type Size = tuple[int, int]
"""(width, height) in pixels."""


def size_of(array: Array) -> Size:
    return array.shape[1], array.shape[0]


def fit_within(size: Size, longest: int) -> Size:
    """`size` scaled down, never up, so that its longer side is at most `longest`."""
    scale = min(1.0, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def resize(image: Array, size: Size) -> Array:
    """Area interpolation when shrinking, bilinear otherwise."""
    width, height = size_of(image)
    if (width, height) == size:
        return image
    shrinking = size[0] <= width and size[1] <= height
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def as_bytes(mask: Mask) -> Array:
    """The mask as 0/255 uint8, which OpenCV and image files want."""
    return np.multiply(mask, 255, dtype=np.uint8)


def resize_mask(mask: Mask, size: Size) -> Mask:
    """Interpolates coverage and cuts at half, so an enlarged outline has no square steps."""
    return mask if size_of(mask) == size else resize(as_bytes(mask), size) > 127
