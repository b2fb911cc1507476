"""How long a search should take on a CPU, from a count of its arithmetic. It is rough."""

from ..networks.backbones import BACKBONES
from ..parallel import cores
from ..search.space import Space
from .settings import Settings, Setup

# From profiles on two AVX2 cores, where the benchmarks' searches take about 80% of the estimate.
MULTIPLICATIONS_A_SECOND = 28e9
"""For each core."""
START, TRACE, HEAD_STEP, TUNING_STEP, DECODE = 12, 2.5, 0.004, 0.02, 0.002
BACKWARD = 3.2
SURVIVING = 0.6
"""The share of the epochs that pruning leaves."""


def search_seconds(
    backbone: str, setup: Setup, space: Space, trials: int, prune: bool, train: int, val: int
) -> float:
    """`train` counts any balancing copies."""
    typical = Settings(**space.effective(space.at([0.5] * len(space.dimensions))))
    work = BACKBONES[backbone].work * 1e9 * (setup.side / 224) ** 2
    forward = work / (MULTIPLICATIONS_A_SECOND * cores() ** 0.85 * 2**0.15)
    steps = max(train / typical.batch_size, setup.least_steps)
    once = START + (train + val) * (DECODE + 2 * forward)
    if not typical.learn_ratio and not typical.augment:
        return once + train * setup.views * forward + trials * typical.epochs * steps * HEAD_STEP
    images = train * (1 + BACKWARD * typical.learn_ratio / 100) + val
    epochs = typical.epochs * (SURVIVING if prune else 1)
    return once + trials * (TRACE + epochs * (images * forward + steps * TUNING_STEP))
