"""What the swarm optimisers share: a population on the unit box, minimising a cost.

An optimiser is one `Step` function. It never calls the cost: it yields the points that it wants
evaluated and is sent their costs, so the caller decides when and where they are computed.
"""

from collections.abc import Callable, Generator
from contextlib import suppress

import numpy as np

from ..imaging.arrays import Array

type Moves = Generator[Array, Array]
"""Yields (k, dimensions) points that do not depend on each other, and is sent their k costs."""
type Step = Callable[[Swarm, int, int], Moves]
"""One iteration, given its number from 0 and the number of iterations."""


class Swarm:
    def __init__(self, size: int, dimensions: int, rng: np.random.Generator) -> None:
        self.rng = rng
        self.members = np.arange(size)
        self.positions = rng.random((size, dimensions))
        self.costs = np.full(size, np.inf)
        self._elite: list[tuple[float, Array]] = []

    @property
    def leaders(self) -> Array:
        """The three best distinct points ever evaluated, best first."""
        return np.array([point for _, point in self._elite])

    @property
    def best(self) -> Array:
        return self._elite[0][1]

    @property
    def best_cost(self) -> float:
        return self._elite[0][0]

    def ranked(self) -> Array:
        """The members, best first."""
        return np.argsort(self.costs, kind="stable")

    def fly(self, step: Step, iterations: int) -> Moves:
        """A whole run: the starting positions, then every iteration."""
        yield from self.move(self.members, self.positions)
        for iteration in range(iterations):
            yield from step(self, iteration, iterations)

    def minimise(self, step: Step, iterations: int, cost: Callable[[Array], Array]) -> Array:
        """Flies to the end with a `cost` that takes many points at once. Gives the best."""
        moves = self.fly(step, iterations)
        with suppress(StopIteration):
            points = next(moves)
            while True:
                points = moves.send(cost(points))
        return self.best

    def move(
        self, members: Array, proposals: Array | list[Array], if_better: Array | bool = False
    ) -> Generator[Array, Array, Array]:
        """Evaluates a proposal for each member, and returns which of them moved.

        Where `if_better` holds, a member stays unless its proposal costs less.
        """
        if not len(members):
            return np.zeros(0, bool)
        points = np.clip(proposals, 0, 1)
        costs = np.asarray((yield points), float)
        costs = np.where(np.isnan(costs), np.inf, costs)
        for cost, point in zip(costs, points, strict=True):
            if not any(np.array_equal(point, known) for _, known in self._elite):
                self._elite = sorted([*self._elite, (cost, point)], key=lambda pair: pair[0])[:3]
        moved = np.logical_not(if_better) | (costs < self.costs[members])
        self.positions[members[moved]] = points[moved]
        self.costs[members[moved]] = costs[moved]
        return moved


def cost_gap(first: float, second: float) -> float:
    """Their distance, which is 0 and not NaN when both are infinite."""
    return 0.0 if first == second else abs(first - second)
