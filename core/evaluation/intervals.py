"""Confidence intervals."""

from collections.abc import Sequence

import numpy as np

from ..imaging.arrays import Array

RESAMPLES = 2000


def mean_interval(values: Sequence[float] | Array) -> tuple[float, float]:
    """The 95% percentile-bootstrap interval of the mean. The same values give the same interval."""
    rng = np.random.default_rng(0)
    sample = np.asarray(values, float)
    means = [sample[rng.integers(len(sample), size=len(sample))].mean() for _ in range(RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)
