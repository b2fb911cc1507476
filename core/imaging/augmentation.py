"""Random variations of a training image, made with one warp."""

from dataclasses import dataclass

import cv2
import numpy as np

from . import spoiling
from .arrays import Array, Image, Mask, as_bytes, size_of
from .filters import gamma, gaussian, scale_channels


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

    def _warped(self, image: Array, rng: np.random.Generator) -> Array:
        size = np.array(size_of(image))
        ranges = self.rotation, self.shear, self.zoom, self.width_shift, self.height_shift
        degrees, shear, zoom, *shift = rng.uniform(-1, 1, 5) * ranges
        flips = (rng.random(2) < 0.5) & (self.horizontal_flip, self.vertical_flip)
        turn = cv2.getRotationMatrix2D((0, 0), degrees, 1 + zoom)[:, :2]
        linear = turn @ np.array([[1, shear], [0, 1]]) * np.where(flips, -1, 1)
        centre = (size - 1) / 2
        warp = np.column_stack([linear, centre + size * shift - linear @ centre])
        return cv2.warpAffine(image, warp, size_of(image), borderMode=cv2.BORDER_REFLECT)

    def apply(self, image: Image, rng: np.random.Generator) -> Image:
        warped = self._warped(image, rng)
        return cv2.convertScaleAbs(
            warped, alpha=rng.uniform(min(self.brightness), max(self.brightness))
        )

    def apply_with_mask(self, image: Image, mask: Mask, seed: int) -> tuple[Image, Mask]:
        moved = self._warped(as_bytes(mask), np.random.default_rng(seed)) > 127
        return self.apply(image, np.random.default_rng(seed)), moved


def recopied(image: Image, side: int, rng: np.random.Generator) -> Image:
    """At `side` pixels square, as another camera, resizing and compression might have left it."""
    ways = cv2.INTER_AREA, cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC
    image = cv2.resize(image, (side, side), interpolation=ways[rng.integers(len(ways))])
    sharper = rng.uniform(-0.6, 1.2)
    image = cv2.addWeighted(image, 1 + sharper, gaussian(image, rng.uniform(0.6, 1.2)), -sharper, 0)
    image = gamma(scale_channels(image, rng.normal(1, 0.04, 3)), np.exp(rng.normal(0, 0.12)))
    if rng.random() < 0.1:
        image = spoiling.vignette(image, rng.uniform(0.3, 0.9), rng)
    if rng.random() < 0.2:
        image = spoiling.noise(image, rng.uniform(0, 0.08), rng)
    return spoiling.jpeg(image, rng.uniform(0.02, 0.35), rng) if rng.random() < 0.4 else image


def blended(
    images: Array, targets: Array, evenness: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Mixup (Zhang et al., 2018): each image and target of a batch, over the one before it."""
    shares = rng.beta(evenness, evenness, len(images)).tolist()
    pixels = [cv2.addWeighted(images[i], s, images[i - 1], 1 - s, 0) for i, s in enumerate(shares)]
    mixed = [s * targets[i] + (1 - s) * targets[i - 1] for i, s in enumerate(shares)]
    return np.stack(pixels), np.stack(mixed)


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
