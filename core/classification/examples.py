"""Labelled images decoded once, and kept on disk so that memory does not grow with the dataset."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from ..imaging.arrays import Array, resize
from ..imaging.augmentation import BALANCING, balancing_copies
from ..imaging.spooling import spool


@dataclass(frozen=True)
class Examples:
    pixels: Array
    """(n, side, side, 3) uint8."""
    labels: Array
    """(n,) indices of classes."""

    def balanced(self, rng: np.random.Generator, folder: Path) -> Examples:
        """With transformed copies that raise every class to the size of the largest."""
        sources = balancing_copies(self.labels, rng)
        copies = (BALANCING.apply(self.pixels[source], rng) for source in sources)
        labels = np.concatenate([self.labels, self.labels[sources]])
        return Examples(spool(chain(self.pixels, copies), folder), labels)

    def sample(self, count: int, side: int, rng: np.random.Generator) -> Array:
        chosen = rng.permutation(len(self.labels))[:count]
        return np.stack([resize(image, (side, side)) for image in self.pixels[chosen]])

    def chances(self) -> Array:
        """Of drawing each image, so that a class is drawn by the square root of its size."""
        chances = np.sqrt(self.weights(), dtype=float)
        return chances / chances.sum()

    def weights(self) -> Array:
        """For each image, so that every class counts equally. Their mean is 1."""
        counts = np.bincount(self.labels)
        return (len(self.labels) / np.count_nonzero(counts) / counts[self.labels]).astype("float32")
