"""Measures of probabilities against 0/1 truths, which classes and masks share."""

import numpy as np

from ..imaging.arrays import Array


def area_under_roc(real: Array, score: Array) -> float | None:
    """The chance that a positive outscores a negative, with ties counting half."""
    if real.all() or not real.any():
        return None
    negatives = np.sort(score[~real])
    below, up_to = (np.searchsorted(negatives, score[real], side) for side in ("left", "right"))
    return float((below + up_to).mean() / 2 / len(negatives))


def mean_losses(y: Array, p: Array) -> dict[str, float]:
    """Those of Keras's losses that average over single numbers, whatever the shape."""
    margin = np.maximum(0, 1 - (2 * y - 1) * p)
    terms = {
        "poisson": p - y * np.log(p.clip(1e-7)),
        "hinge": margin,
        "squared_hinge": margin**2,
        "log_cosh": np.log(np.cosh(p - y)),
        "mae": np.abs(p - y),
        "mse": (p - y) ** 2,
        "msle": (np.log1p(p) - np.log1p(y)) ** 2,
    }
    means = {name: float(values.mean()) for name, values in terms.items()}
    return means | {"rmse": means["mse"] ** 0.5}
