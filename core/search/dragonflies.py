"""The binary dragonfly algorithm (Mirjalili, 2016), which chooses a subset."""

from collections.abc import Callable

import numpy as np

from ..imaging.arrays import Array
from ..progress import Progress, silent

FASTEST, MEMBERS = 6, 10


def flip_chance(step: Array) -> Array:
    return np.abs(step) / np.sqrt(1 + step**2)


def choose_bits(
    cost: Callable[[Array], float],
    length: int,
    rng: np.random.Generator,
    iterations: int = 100,
    progress: Progress = silent,
) -> Array:
    """The cheapest vector of booleans that was evaluated."""
    bits, steps = rng.integers(2, size=(2, MEMBERS, length)).astype(float)
    seen = [(cost(one > 0), one.copy()) for one in bits]
    for iteration in range(1, iterations + 1):
        progress(iteration / iterations, f"Dragonflies, flight {iteration} of {iterations}")
        seen = [min(seen, key=lambda pair: pair[0]), max(seen, key=lambda pair: pair[0])]
        (_, best), (_, worst) = seen
        inertia = 0.9 - 0.5 * iteration / iterations
        swarming = max(0, 0.1 - 0.2 * iteration / iterations)
        separation, alignment, cohesion = 2 * rng.random(3) * swarming
        appetite = 2 * rng.random()
        for member, own in enumerate(bits):
            others = np.arange(MEMBERS) != member
            step = (
                -separation * (bits[others] - own).sum(axis=0)
                + alignment * steps[others].mean(axis=0)
                + cohesion * (bits[others].mean(axis=0) - own)
                + appetite * (best - own)
                + swarming * (worst + own)
                + inertia * steps[member]
            )
            steps[member] = step.clip(-FASTEST, FASTEST)
            own[:] = np.where(rng.random(length) < flip_chance(steps[member]), 1 - own, own)
            seen.append((cost(own > 0), own.copy()))
    return min(seen, key=lambda pair: pair[0])[1] > 0
