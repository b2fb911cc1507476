"""Whether two sets of predictions for the same images differ by more than chance."""

from typing import Any

import numpy as np

from ..imaging.arrays import Array

RESAMPLES = 2000


def paired_comparison(truth: Array, first: Array, second: Array) -> dict[str, Any]:
    """The first's scores less the second's. The arguments are indices of classes.

    `p` is McNemar's exact test of accuracy. Intervals are a 95% bootstrap within each class.
    """
    from scipy.stats import binomtest

    gains = (first == truth).astype(int) - (second == truth)
    won, lost = int((gains > 0).sum()), int((gains < 0).sum())
    p = float(binomtest(won, won + lost).pvalue) if won + lost else 1.0
    result: dict[str, Any] = {"n": len(truth), "p": p}
    result |= {"only_first_right": won, "only_second_right": lost}
    groups = [gains[truth == label] for label in np.unique(truth)]
    rng, sizes = np.random.default_rng(0), np.array([len(group) for group in groups])
    # A resample is fixed by how many losses, ties and gains it draws.
    resampled = [
        rng.multinomial(len(g), np.bincount(g + 1, minlength=3) / len(g), RESAMPLES) @ [-1, 0, 1]
        for g in groups
    ]
    for name, weights in ("accuracy", sizes), ("balanced_accuracy", np.ones(len(groups))):
        change = interval = None
        if len(groups) > (name != "accuracy"):
            change = float(np.average([group.mean() for group in groups], weights=weights))
            changes = np.average(resampled / sizes[:, None], axis=0, weights=weights)
            interval = np.percentile(changes, [2.5, 97.5]).tolist()
        result |= {f"{name}_change": change, f"{name}_change_interval": interval}
    return result
