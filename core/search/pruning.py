"""Stopping a trial whose learning curve is behind those of the trials that finished."""

from collections.abc import Sequence

import numpy as np

Curve = Sequence[float]
"""Validation scores, evenly spaced over a training."""
LEAST_FINISHED = 3


def hopeless(so_far: Curve, share: float, finished: Sequence[Curve]) -> bool:
    """Whether its best is under the median of the others' bests, `share` of the way through."""
    if share >= 1 or len(finished) < LEAST_FINISHED:
        return False
    bests = [max(curve[: max(1, round(share * len(curve)))]) for curve in finished]
    return bool(max(so_far) < np.median(bests))
