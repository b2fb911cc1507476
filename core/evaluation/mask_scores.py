"""How well a mask matches the true one, for one image and over many."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ..imaging.arrays import Array, Mask
from .intervals import mean_interval
from .losses import area_under_roc, mean_losses

JACCARD_THRESHOLD = 0.65
"""The ISIC 2018 challenge counts an image below this as 0."""


@dataclass(frozen=True)
class Counts:
    """Pixels, by true and predicted side."""

    true_positive: int
    false_positive: int
    false_negative: int
    true_negative: int

    @classmethod
    def of(cls, predicted: Mask, truth: Mask) -> Counts:
        both = int(np.count_nonzero(predicted & truth))
        extra, missed = int(np.count_nonzero(predicted)) - both, int(np.count_nonzero(truth)) - both
        return cls(both, extra, missed, truth.size - both - extra - missed)

    def rates(self) -> dict[str, float]:
        """With nothing to get right or wrong a rate is 1, as in the ISIC challenges' scoring."""
        tp, fp, fn, tn = vars(self).values()

        def rate(right: int, wrong: int) -> float:
            return right / (right + wrong) if right + wrong else 1.0

        lesion, sensitivity, specificity = rate(tp, fp + fn), rate(tp, fn), rate(tn, fp)
        return {
            "jaccard": lesion,
            "dice": rate(2 * tp, fp + fn),
            "thresholded_jaccard": lesion if lesion >= JACCARD_THRESHOLD else 0.0,
            "sensitivity": sensitivity,
            "specificity": specificity,
            "accuracy": rate(tp + tn, fp + fn),
            "balanced_accuracy": (sensitivity + specificity) / 2,
            "false_positive_rate": 1 - specificity,
            "false_negative_rate": 1 - sensitivity,
            "mean_iou": (lesion + rate(tn, fp + fn)) / 2,
        }


def jaccard(predicted: Mask, truth: Mask) -> float:
    return Counts.of(predicted, truth).rates()["jaccard"]


def dice(predicted: Mask, truth: Mask) -> float:
    return Counts.of(predicted, truth).rates()["dice"]


def hd95(predicted: Mask, truth: Mask) -> float | None:
    """The 95th percentile of the distances from each border to the other, in pixels."""
    from scipy.spatial import KDTree

    def border(mask: Mask) -> Array:
        contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        x, y = np.concatenate(contours).reshape(-1, 2).T
        return np.c_[np.divmod(np.unique(y * np.int64(mask.shape[1]) + x), mask.shape[1])]

    if not (predicted.any() and truth.any()):
        return None
    one, other = border(predicted), border(truth)
    return float(np.percentile(np.r_[KDTree(one).query(other)[0], KDTree(other).query(one)[0]], 95))


def probability_scores(probability: Array, truth: Mask) -> dict[str, float | None]:
    """The papers' metrics of a network's raw output against a mask of the same size."""
    y = truth.ravel()
    p = probability.ravel().astype(np.float64).clip(1e-7, 1 - 1e-7)
    lengths = np.sqrt(np.count_nonzero(y) * (p * p).sum())
    return {
        "auc": area_under_roc(y, p),
        "cross_entropy": float(-np.log(np.where(y, p, 1 - p)).mean()),
        "kl_divergence": float(-(y * np.log(p)).mean()),
        "cosine_similarity": float(p[y].sum() / lengths) if lengths else None,
        **mean_losses(y.astype(float), p),
    }


@dataclass(frozen=True)
class MaskScore:
    counts: Counts
    values: Mapping[str, float | None]

    @property
    def jaccard(self) -> float:
        return self.values["jaccard"] or 0.0


def score_mask(predicted: Mask | None, truth: Mask) -> MaskScore:
    """No prediction is an empty mask, except that its overlap is 0 even with an empty truth."""
    mask = np.zeros_like(truth) if predicted is None else predicted
    counts = Counts.of(mask, truth)
    claimed = counts.true_positive + counts.false_positive
    precision = counts.true_positive / claimed if claimed else None
    values = {**counts.rates(), "precision": precision, "hd95": hd95(mask, truth)}
    if predicted is None:
        values |= dict.fromkeys(["jaccard", "dice", "thresholded_jaccard"], 0.0)
    return MaskScore(counts, values)


def summarise(scores: Sequence[MaskScore]) -> dict[str, Any]:
    """Per-image means, leaving out undefined values, then overlap over all pixels pooled."""
    summary: dict[str, Any] = {"n": len(scores)}
    if not scores:
        return summary | dict.fromkeys(["jaccard", "dice", "thresholded_jaccard"])
    for name in scores[0].values:
        defined = [value for score in scores if (value := score.values[name]) is not None]
        summary[name] = float(np.mean(defined)) if defined else None
    totals = np.sum([list(vars(score.counts).values()) for score in scores], axis=0)
    pooled = Counts(*totals.tolist()).rates()
    return summary | {
        "pooled_jaccard": pooled["jaccard"],
        "pooled_dice": pooled["dice"],
        "jaccard_interval": list(mean_interval([score.jaccard for score in scores])),
    }
