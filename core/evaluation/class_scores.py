"""A classifier's scores from its confusion matrix. A score with nothing to count is None."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..imaging.arrays import Array

Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    value: float | None = None
    interval: tuple[float, float] | None = None
    """95%."""

    def named(self, name: str) -> list[tuple[str, Any]]:
        return [(name, self.value), (f"{name}_interval", self.interval)]


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _wilson(hits: int, tries: int) -> tuple[float, float]:
    centre = (hits + Z**2 / 2) / (tries + Z**2)
    reach = Z * math.sqrt(hits * (tries - hits) / tries + Z**2 / 4) / (tries + Z**2)
    return max(0.0, float(centre - reach)), min(1.0, float(centre + reach))


def proportion(hits: Array) -> Estimate:
    """Of true among some booleans."""
    return Estimate(float(hits.mean()), _wilson(hits.sum(), len(hits))) if len(hits) else Estimate()


def mean_of_defined(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None


def count_rates(tp: int, fp: int, fn: int, tn: int) -> dict[str, float | None]:
    return {
        "sensitivity": _ratio(tp, tp + fn),
        "specificity": _ratio(tn, tn + fp),
        "precision": _ratio(tp, tp + fp),
        "f1": _ratio(2 * tp, 2 * tp + fp + fn),
        "accuracy": _ratio(tp + tn, tp + fp + fn + tn),
        "fpr": _ratio(fp, tn + fp),
        "fnr": _ratio(fn, tp + fn),
        "iou": _ratio(tp, tp + fp + fn),
        "mcc": _ratio(tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
    }


@dataclass(frozen=True)
class ClassScores:
    classes: Sequence[str]
    matrix: Array
    """Counts, with a row for each true class and a column for each predicted one."""

    @classmethod
    def of(cls, classes: Sequence[str], truth: Array, predicted: Array) -> Self:
        size = len(classes)
        counts = np.bincount(truth * size + predicted, minlength=size**2)
        return cls(classes, counts.reshape(size, size))

    @property
    def n(self) -> int:
        return int(self.matrix.sum())

    @property
    def accuracy(self) -> Estimate:
        hits = int(self.matrix.trace())
        return Estimate(hits / self.n, _wilson(hits, self.n)) if self.n else Estimate()

    @property
    def balanced_accuracy(self) -> Estimate:
        """The mean sensitivity of the classes that have images, if there are two or more.

        The classes' Wilson intervals are combined by MOVER (Zou and Donner, 2008). A bootstrap
        would claim certainty whenever a small test part has no mistake.
        """
        counts = [(row[i], row.sum()) for i, row in enumerate(self.matrix) if row.any()]
        if len(counts) < 2:
            return Estimate()
        rates = np.array([hits / tries for hits, tries in counts])
        bounds = np.array([_wilson(*count) for count in counts])
        below, above = np.linalg.norm(bounds - rates[:, None], axis=0) / len(rates)
        mean = float(rates.mean())
        return Estimate(mean, (max(0.0, float(mean - below)), min(1.0, float(mean + above))))

    def majority_baseline(self) -> dict[str, Any]:
        """What always answering these images' commonest class would score."""
        sizes = self.matrix.sum(axis=1)
        present = int(np.count_nonzero(sizes))
        return {
            "class": self.classes[int(sizes.argmax())] if self.n else None,
            "accuracy": _ratio(sizes.max(), self.n),
            "balanced_accuracy": 1 / present if present > 1 else None,
        }

    def per_class(self) -> list[dict[str, Any]]:
        """Each class against the rest."""
        sums = self.matrix.diagonal(), self.matrix.sum(axis=1), self.matrix.sum(axis=0)
        return [
            {"class": name, "n": real}
            | count_rates(hits, called - hits, real - hits, self.n - real - called + hits)
            for name, (hits, real, called) in zip(
                self.classes, np.array(sums).T.tolist(), strict=True
            )
        ]

    def macro(self, rate: str) -> float | None:
        """The mean of a `per_class` figure over the classes where it is defined."""
        return mean_of_defined(row[rate] for row in self.per_class())

    def summary(self) -> dict[str, Any]:
        return {
            "n": self.n,
            **dict(self.accuracy.named("accuracy")),
            **dict(self.balanced_accuracy.named("balanced_accuracy")),
            "majority_baseline": self.majority_baseline(),
            "per_class": self.per_class(),
            "confusion_matrix": self.matrix.tolist(),
        }
