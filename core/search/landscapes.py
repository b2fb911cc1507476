"""Made-up costs on the unit box, on which to watch the swarms and race them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..imaging.arrays import Array
from .swarm import Moves, Step, Swarm

LANDSCAPES: dict[str, Callable[[Array], Array]] = {
    "Bowl": lambda x: (x**2).sum(axis=-1),
    "Ripples": lambda x: (x**2 + 0.06 * (1 - np.cos(8 * np.pi * x))).sum(axis=-1),
    "Narrow valley": lambda x: (
        (0.2 * x**2).sum(axis=-1) + (4 * np.diff(x, axis=-1) ** 2).sum(axis=-1)
    ),
}
"""Of the offset from the optimum, where each is 0."""


@dataclass(frozen=True)
class Landscape:
    name: str
    optimum: tuple[float, float]
    """Repeated, in more than two dimensions."""

    def __call__(self, points: Array) -> Array:
        return LANDSCAPES[self.name](points - np.resize(self.optimum, points.shape[-1]))


def flight(step: Step, landscape: Landscape, size: int, iterations: int, seed: int) -> Array:
    """(iterations + 1, size + 1, 2): the members after each iteration, then the best so far."""
    swarm, frames = Swarm(size, 2, np.random.default_rng(seed)), []

    def watched(swarm: Swarm, iteration: int, iterations: int) -> Moves:
        frames.append(np.vstack([swarm.positions, swarm.best]))
        return step(swarm, iteration, iterations)

    swarm.minimise(watched, iterations, landscape)
    return np.array([*frames, np.vstack([swarm.positions, swarm.best])])


def best_so_far(
    step: Step | None, landscape: Landscape, dimensions: int, size: int, iterations: int, seed: int
) -> Array:
    """After each evaluation, for the same number whatever the optimiser. None draws at random."""
    rng, budget = np.random.default_rng(seed), size * (iterations + 1)
    if step is None:
        return np.minimum.accumulate(landscape(rng.random((budget, dimensions))))
    costs: list[Array] = []

    def recorded(points: Array) -> Array:
        costs.append(landscape(points))
        return costs[-1]

    Swarm(size, dimensions, rng).minimise(step, iterations, recorded)
    return np.minimum.accumulate(np.concatenate(costs))[:budget]
