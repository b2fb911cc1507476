"""Whether an image is like those that a classifier learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..imaging.arrays import Array, Image, resize, size_of
from ..networks.model_file import ModelFile

SHRINKAGE = 0.1
MARGIN = 1.25
"""The limit is this many times the oddness that 99% of validation images stay within, which
leaves room for other clinics."""


def pooled(outputs: Mapping[str, Array], layers: Sequence[str]) -> Array:
    return np.hstack([outputs[layer].mean(axis=(1, 2)) for layer in layers])


def middle(prepared: Image) -> Image:
    """Its central two thirds, which leave out a dermatoscope's housing, at the same size."""
    edge = len(prepared) // 6
    return resize(prepared[edge:-edge, edge:-edge], size_of(prepared))


@dataclass(frozen=True)
class Cloud:
    """Some images' features, as a Gaussian."""

    centre: Array
    whitening: Array

    @classmethod
    def around(cls, features: Array) -> Self:
        spread = features.std(axis=0) + 1e-6
        variances, axes = np.linalg.eigh(np.cov(features / spread, rowvar=False))
        whitening = axes / np.sqrt(variances.clip(0) + SHRINKAGE) / spread[:, None]
        return cls(features.mean(axis=0), whitening.astype(np.float32))

    def distance(self, features: Array) -> Array:
        """Mahalanobis's."""
        return np.linalg.norm((features - self.centre) @ self.whitening, axis=1)


@dataclass(frozen=True)
class Familiarity:
    """How far some layers' pooled maps are from the training images'."""

    layers: list[str]
    own: Cloud
    wider: Cloud | None
    """Of training images and random patterns together. A file of format 1 has none."""
    limit: float

    @classmethod
    def fitted(cls, layers: list[str], train: Array, val: Array, patterns: Array) -> Self:
        wider = Cloud.around(np.vstack([patterns, train[: len(patterns)]]))
        unlimited = cls(layers, Cloud.around(train), wider, np.inf)
        return replace(unlimited, limit=MARGIN * float(np.quantile(unlimited.oddness(val), 0.99)))

    @classmethod
    def of(cls, model: ModelFile) -> Self | None:
        def cloud(prefix: str) -> Cloud:
            return Cloud(model.tables[f"{prefix}centre"], model.tables[f"{prefix}whitening"])

        facts = model.card.get("familiarity")
        wider = cloud("wider_") if "wider_centre" in model.tables else None
        return facts and cls(own=cloud(""), wider=wider, **facts)

    def added_to(self, model: ModelFile) -> ModelFile:
        card = model.card | {"familiarity": {"layers": self.layers, "limit": self.limit}}
        wider = {f"wider_{name}": table for name, table in vars(self.wider).items()}
        return replace(model, card=card, tables=vars(self.own) | wider)

    def oddness(self, features: Array) -> Array:
        # A richly textured lesion is far from both clouds, and a blank frame only from its own.
        discount = np.sqrt(self.wider.distance(features)) if self.wider else 1
        return self.own.distance(features) / discount

    def unfamiliar(self, outputs: Mapping[str, Array], views: int) -> Array:
        oddness = self.oddness(pooled(outputs, self.layers))
        return oddness.reshape(views, -1).mean(axis=0) > self.limit
