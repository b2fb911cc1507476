"""A classifier's scores as rows of text, for the Evaluate page and the report."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .paper_metrics import TITLES
from .predictions import Predictions

type Rows = list[dict[str, Any]]
UNDEFINED = "undefined"


def percent(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.1%}"


def chance(probability: float) -> str:
    """Never 0% or 100%, which no model has earned."""
    if probability > 0.99:
        return "over 99%"
    return "under 1%" if probability < 0.01 else f"{probability:.0%}"


def with_interval(figures: Mapping[str, Any], name: str) -> str:
    interval = figures[f"{name}_interval"]
    return percent(figures[name]) + (" ({:.1%} to {:.1%})".format(*interval) if interval else "")


def change(comparison: Mapping[str, Any], name: str) -> str:
    """Of `paired_comparison`, in points."""
    if comparison[f"{name}_change"] is None:
        return UNDEFINED
    values = comparison[f"{name}_change"], *comparison[f"{name}_change_interval"]
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * value for value in values))


def headline(summary: Mapping[str, Any]) -> dict[str, str]:
    return {
        "Accuracy": with_interval(summary, "accuracy"),
        "Balanced accuracy": with_interval(summary, "balanced_accuracy"),
        "Malignancy sensitivity": with_interval(summary["malignancy"], "sensitivity"),
        "Malignancy specificity": with_interval(summary["malignancy"], "specificity"),
    }


def per_class(predictions: Predictions) -> Rows:
    rates = "sensitivity", "specificity", "precision", "f1"
    return [
        {"Class": row["class"], "Images": row["n"]} | {r.title(): percent(row[r]) for r in rates}
        for row in predictions.scores.per_class()
    ]


def all_metrics(summary: Mapping[str, Any]) -> Rows:
    return [
        {"Metric": TITLES[name], "Value": UNDEFINED if value is None else f"{value:.4f}"}
        for name, value in summary["metrics"].items()
    ]


def by_group(predictions: Predictions, groups: Sequence[str], title: str) -> Rows:
    """`groups` has a value for each image."""
    names, numbers = np.unique(groups, return_inverse=True)
    summaries = (predictions.among(numbers == n).summary() for n in range(len(names)))
    return [
        {f"{title} ": name, "Images": summary["n"], **headline(summary)}
        for name, summary in zip(names.tolist(), summaries, strict=True)
    ]
