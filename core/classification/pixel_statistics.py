"""The eight statistics of the falcon-finch paper, in their standard forms."""

from typing import Any

import cv2
import numpy as np

from ..imaging.arrays import Array, Image

LEVELS = np.arange(256.0)


def _of_one(image: Image) -> list[Any]:
    grey: Image = cv2.cvtColor(np.ascontiguousarray(image), cv2.COLOR_RGB2GRAY)
    shares = np.bincount(grey.ravel(), minlength=256) / grey.size
    mean = shares @ LEVELS
    second, third, fourth = (shares @ (LEVELS - mean) ** power for power in (2, 3, 4))
    variance = second * grey.size / max(1, grey.size - 1)
    shape = [third / second**1.5, fourth / second**2] if second else [0, 0]
    harmonic, geometric = 1 / (shares @ (1 / (LEVELS + 1))), np.exp(shares @ np.log(LEVELS + 1))
    return [mean, variance**0.5, variance, float(np.median(grey)), *shape, harmonic, geometric]


def pixel_statistics(images: Array) -> Array:
    """Of grey values: mean, s.d., variance, median, skewness, kurtosis, and two more means."""
    return np.array([_of_one(image) for image in images], np.float32)
