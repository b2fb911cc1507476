"""Any swarm optimiser as an Optuna sampler."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from .space import Space
from .swarm import Moves, Step, Swarm


def population_for(budget: int) -> int:
    """About as many members as iterations: the papers' 10 for 100 trials, and 3 for 12."""
    return min(10, max(3, round(math.sqrt(budget))))


class SwarmSampler(BaseSampler):
    """A failed or pruned trial costs infinity.

    The schedule is scaled to `budget`. A swarm that outlives it is replaced by a fresh one.
    """

    def __init__(self, step: Step, space: Space, budget: int, seed: int) -> None:
        self._space = space
        self._moves = self._swarms(step, budget, np.random.default_rng(seed))
        self._points = next(self._moves)
        self._costs: dict[int, float | None] = {}

    def _swarms(self, step: Step, budget: int, rng: np.random.Generator) -> Moves:
        size = population_for(budget)
        iterations = max(1, math.ceil(budget / size) - 1)
        while True:
            yield from Swarm(size, len(self._space.dimensions), rng).fly(step, iterations)

    @property
    def ready(self) -> int:
        """How many more trials it can propose before it must hear their results."""
        return len(self._points) - len(self._costs)

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        return dict(self._space.dimensions)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        self._costs[trial.number] = None
        return self._space.at(self._points[len(self._costs) - 1])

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
        self._costs[trial.number] = cost
        if not self.ready and None not in self._costs.values():
            self._points = self._moves.send(np.array(list(self._costs.values())))
            self._costs = {}
