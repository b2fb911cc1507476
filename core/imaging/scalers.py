"""The papers' five ways to scale an image, each from that image's own pooled statistics."""

from collections.abc import Callable

import numpy as np

from .arrays import Array, Image


def _quartiles(image: Image) -> tuple[float, float]:
    low, median, high = np.percentile(image, [25, 50, 75])
    return median, high - low


SCALERS: dict[str, Callable[[Image], tuple[float, float]]] = {
    "normalise": lambda image: (0, 255),
    "standardise": lambda image: (image.mean(), image.std()),
    "min-max": lambda image: (image.min(), np.ptp(image)),
    "max-abs": lambda image: (0, image.max()),
    "robust": _quartiles,
}
"""What to subtract, and what to divide by."""


def scale(image: Image, scaler: str) -> Array:
    """As float32. A flat image, which has no spread to divide by, is only shifted."""
    centre, spread = SCALERS[scaler](image)
    return (image.astype(np.float32) - float(centre)) / (float(spread) or 1.0)
