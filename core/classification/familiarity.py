"""Whether an image is like those that a classifier learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..imaging.arrays import Array
from ..networks.model_file import ModelFile

SHRINKAGE = 0.1
MARGIN = 1.2
"""The limit is this many times the distance that 99% of validation images stay within, which
leaves room for other clinics."""


def pooled(outputs: Mapping[str, Array], layers: Sequence[str]) -> Array:
    return np.hstack([outputs[layer].mean(axis=(1, 2)) for layer in layers])


@dataclass(frozen=True)
class Familiarity:
    """The Mahalanobis distance of some layers' pooled maps from the training images'."""

    layers: list[str]
    centre: Array
    whitening: Array
    limit: float

    @classmethod
    def fitted(cls, layers: list[str], train: Array, val: Array) -> Self:
        spread = train.std(axis=0) + 1e-6
        correlation = np.cov(train / spread, rowvar=False)
        variances, axes = np.linalg.eigh(correlation)
        whitening = axes / np.sqrt(variances.clip(0) + SHRINKAGE) / spread[:, None]
        unlimited = cls(layers, train.mean(axis=0), whitening.astype(np.float32), np.inf)
        return replace(unlimited, limit=MARGIN * float(np.quantile(unlimited.distance(val), 0.99)))

    @classmethod
    def of(cls, model: ModelFile) -> Self | None:
        facts = model.card.get("familiarity")
        return facts and cls(
            centre=model.tables["centre"], whitening=model.tables["whitening"], **facts
        )

    def added_to(self, model: ModelFile) -> ModelFile:
        card = model.card | {"familiarity": {"layers": self.layers, "limit": self.limit}}
        tables = {"centre": self.centre, "whitening": self.whitening}
        return replace(model, card=card, tables=tables)

    def distance(self, features: Array) -> Array:
        return np.linalg.norm((features - self.centre) @ self.whitening, axis=1)

    def unfamiliar(self, outputs: Mapping[str, Array], views: int) -> Array:
        distances = self.distance(pooled(outputs, self.layers))
        return distances.reshape(views, -1).mean(axis=0) > self.limit
