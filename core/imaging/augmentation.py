"""Random variations of a training image, made with one warp."""

from dataclasses import dataclass

import cv2
import numpy as np

from .arrays import Array, Image, size_of


@dataclass(frozen=True)
class Augmentation:
    """Each amount is drawn uniformly between minus and plus its value."""

    rotation: float = 0
    """In degrees."""
    width_shift: float = 0
    height_shift: float = 0
    """As shares of the image's size."""
    shear: float = 0
    """A slope."""
    zoom: float = 0
    horizontal_flip: bool = False
    vertical_flip: bool = False
    brightness: tuple[float, float] = (1, 1)
    """The factor is drawn between these two."""

    def apply(self, image: Image, rng: np.random.Generator) -> Image:
        size = np.array(size_of(image))
        ranges = self.rotation, self.shear, self.zoom, self.width_shift, self.height_shift
        degrees, shear, zoom, *shift = rng.uniform(-1, 1, 5) * ranges
        flips = (rng.random(2) < 0.5) & (self.horizontal_flip, self.vertical_flip)
        turn = cv2.getRotationMatrix2D((0, 0), degrees, 1 + zoom)[:, :2]
        linear = turn @ np.array([[1, shear], [0, 1]]) * np.where(flips, -1, 1)
        centre = (size - 1) / 2
        warp = np.column_stack([linear, centre + size * shift - linear @ centre])
        warped = cv2.warpAffine(image, warp, size_of(image), borderMode=cv2.BORDER_REFLECT)
        return cv2.convertScaleAbs(
            warped, alpha=rng.uniform(min(self.brightness), max(self.brightness))
        )


BALANCING = Augmentation(25, 0.15, 0.15, 0.15, 0, True, True, (0.8, 1.2))
"""What the papers make the added copies of a smaller class with."""


def balancing_copies(labels: Array, rng: np.random.Generator) -> Array:
    """Which images to copy, evenly, so that every class is as large as the largest."""
    classes, counts = np.unique(labels, return_counts=True)
    return np.concatenate(
        [
            np.resize(rng.permutation(np.flatnonzero(labels == label)), counts.max() - count)
            for label, count in zip(classes, counts, strict=True)
        ]
    )


def oriented(images: Array, view: int) -> Array:
    """A batch of square images in one of their eight orientations. View 0 is upright."""
    turned = np.rot90(images, view, axes=(1, 2))
    return turned[:, :, ::-1] if (view // 2 + view // 4) % 2 else turned
