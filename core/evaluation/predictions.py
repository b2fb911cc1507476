"""A classifier's probabilities beside the truth, and every figure that follows from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..imaging.arrays import Array
from .class_scores import ClassScores, Estimate, proportion
from .losses import area_under_roc
from .paper_metrics import paper_metrics

BINS = 15


@dataclass(frozen=True, eq=False)
class Predictions:
    classes: list[str]
    truth: Array
    """(images,) indices of classes."""
    probabilities: Array
    """(images, classes)."""
    malignant: list[bool] | None = None
    """For each class, where that is known."""

    @cached_property
    def predicted(self) -> Array:
        return self.probabilities.argmax(axis=1)

    @cached_property
    def confidence(self) -> Array:
        return self.probabilities.max(axis=1)

    @cached_property
    def scores(self) -> ClassScores:
        return ClassScores.of(self.classes, self.truth, self.predicted)

    def among(self, chosen: Array) -> Self:
        return replace(self, truth=self.truth[chosen], probabilities=self.probabilities[chosen])

    def most_confident(self, chosen: Array) -> list[int]:
        """The positions where `chosen` is true, surest first."""
        return sorted(np.flatnonzero(chosen).tolist(), key=lambda i: -self.confidence[i])

    def against_the_rest(self, positive: list[bool]) -> tuple[Array, Array]:
        """Whether each image is of one of the `positive` classes, and the probability of that."""
        return np.array(positive)[self.truth], self.probabilities[:, positive].sum(axis=1)

    def detection(self, positive: list[bool] | None, threshold: float = 0.5) -> dict[str, Any]:
        """Of the `positive` classes, when their summed probability reaches `threshold`."""
        rates, area = {"sensitivity": Estimate(), "specificity": Estimate()}, None
        if positive is not None:
            real, chance = self.against_the_rest(positive)
            right = (chance >= threshold) == real
            rates = {
                "sensitivity": proportion(right[real]),
                "specificity": proportion(right[~real]),
            }
            area = area_under_roc(real, chance)
        figures = {key: value for name, rate in rates.items() for key, value in rate.named(name)}
        return figures | {"auc": area}

    def reliability(self) -> list[tuple[int, float, float]]:
        """For each bin of confidence that has images: their count, confidence and accuracy."""
        bins = np.minimum(self.confidence * BINS, BINS - 1).astype(int)
        right = self.predicted == self.truth
        return [
            (int(inside.sum()), float(self.confidence[inside].mean()), float(right[inside].mean()))
            for inside in (bins == number for number in np.unique(bins))
        ]

    @property
    def calibration_error(self) -> float | None:
        gaps = [count * abs(said - found) for count, said, found in self.reliability()]
        return sum(gaps) / len(self.truth) if gaps else None

    def summary(self) -> dict[str, Any]:
        return self.scores.summary() | {
            "classes": self.classes,
            "malignancy": self.detection(self.malignant),
            "calibration_error": self.calibration_error,
            "metrics": paper_metrics(self.scores, self.truth, self.probabilities),
        }
