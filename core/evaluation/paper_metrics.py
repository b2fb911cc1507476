"""Every figure that the five papers report, under a name that says how it is averaged."""

import numpy as np

from ..imaging.arrays import Array
from .class_scores import ClassScores, count_rates, mean_of_defined
from .losses import area_under_roc, mean_losses

RATES = {
    "accuracy": "One-against-rest accuracy",
    "precision": "Precision",
    "sensitivity": "Sensitivity (recall)",
    "specificity": "Specificity",
    "fpr": "False positive rate",
    "fnr": "False negative rate",
    "f1": "F1 (Dice)",
    "iou": "IoU (Jaccard)",
    "mcc": "Matthews correlation",
}
_AVERAGES = {"macro": "mean of the classes", "pooled": "counts pooled, each output cut at 0.5"}
TITLES = {
    **{
        f"{average}_{rate}": f"{title}, {how}"
        for average, how in _AVERAGES.items()
        for rate, title in RATES.items()
    },
    "macro_auc": "Area under the ROC curve, mean of the classes",
    "pooled_balanced_accuracy": "1 − (FPR + FNR)/2 of pooled counts, which one paper calls AUC",
    "cosine_similarity": "Cosine similarity",
    "cross_entropy": "Cross-entropy",
    "kl_divergence": "KL divergence",
    "hinge": "Hinge",
    "squared_hinge": "Squared hinge",
    "categorical_hinge": "Categorical hinge",
    "poisson": "Poisson",
    "log_cosh": "Log-cosh",
    "mae": "Mean absolute error",
    "mse": "Mean squared error",
    "rmse": "Root mean squared error",
    "msle": "Mean squared logarithmic error",
}


def _losses(y: Array, p: Array) -> dict[str, float]:
    true = (y * p).sum(axis=1)
    surprise = float(-np.log(true.clip(1e-7)).mean())
    return mean_losses(y, p) | {
        "cosine_similarity": float((true / np.linalg.norm(p, axis=1)).mean()),
        "cross_entropy": surprise,
        "kl_divergence": surprise,  # the same, for one true class
        "categorical_hinge": float((1 + ((1 - y) * p).max(axis=1) - true).mean()),
    }


def paper_metrics(scores: ClassScores, truth: Array, p: Array) -> dict[str, float | None]:
    """Keyed as `TITLES`. None where there is nothing to count."""
    if not len(truth):
        return dict.fromkeys(TITLES)
    y, called = np.eye(p.shape[1], dtype=bool)[truth], p > 0.5
    counts = (int((a & b).sum()) for a in (called, ~called) for b in (y, ~y))
    pooled = count_rates(*counts)
    found = {f"macro_{rate}": scores.macro(rate) for rate in RATES}
    found |= {f"pooled_{rate}": pooled[rate] for rate in RATES} | _losses(y.astype(float), p)
    found["macro_auc"] = mean_of_defined(map(area_under_roc, y.T, p.T, strict=True))
    found["pooled_balanced_accuracy"] = mean_of_defined(
        [pooled["sensitivity"], pooled["specificity"]]
    )
    return {name: found[name] for name in TITLES}
