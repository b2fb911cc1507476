"""Any swarm optimiser as an Optuna sampler."""

import math
from collections.abc import Generator, Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from ..imaging.arrays import Array
from .space import Space
from .swarm import Step, Swarm


def population_for(budget: int) -> int:
    """About as many members as iterations: the papers' 10 for 100 trials, and 3 for 12."""
    return min(10, max(3, round(math.sqrt(budget))))


class SwarmSampler(BaseSampler):
    """Proposes one trial at a time. A failed or pruned trial costs infinity.

    The schedule is scaled to `budget`. A swarm that outlives it is replaced by a fresh one.
    """

    def __init__(self, step: Step, space: Space, budget: int, seed: int) -> None:
        self._space = space
        self._points = self._one_by_one(step, budget, np.random.default_rng(seed))
        self._point = next(self._points)

    def _one_by_one(
        self, step: Step, budget: int, rng: np.random.Generator
    ) -> Generator[Array, float, None]:
        size = population_for(budget)
        iterations = max(1, math.ceil(budget / size) - 1)
        while True:
            moves = Swarm(size, len(self._space.dimensions), rng).fly(step, iterations)
            points = next(moves)
            while True:
                costs = []
                for point in points:
                    costs.append((yield point))
                try:
                    points = moves.send(np.array(costs))
                except StopIteration:
                    break

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        return dict(self._space.dimensions)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        return self._space.at(self._point)

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        raise ValueError(f"{param_name} is not in the space that this sampler was given.")

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        sign = -1 if study.direction == StudyDirection.MAXIMIZE else 1
        cost = sign * values[0] if values and state == TrialState.COMPLETE else math.inf
        self._point = self._points.send(cost)
