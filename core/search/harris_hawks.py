"""Harris hawks optimisation (Heidari et al., 2019)."""

from math import gamma, pi, sin

import numpy as np

from ..imaging.arrays import Array
from .swarm import Moves, Swarm

LEVY_SCALE = (gamma(2.5) * sin(0.75 * pi) / (gamma(1.25) * 1.5 * 2**0.25)) ** (1 / 1.5)


def prey(rng: np.random.Generator, elapsed: float) -> tuple[float, float, bool]:
    """Its energy, which fades as `elapsed` nears 1, its jump, and whether it slips away."""
    return rng.uniform(-2, 2) * (1 - elapsed), 2 * (1 - rng.random()), rng.random() < 0.5


def perch_by_another(swarm: Swarm, hawk: Array) -> Array:
    other = swarm.rng.choice(swarm.positions)
    return other - swarm.rng.random() * abs(other - 2 * swarm.rng.random() * hawk)


def perch_by_family(rng: np.random.Generator, best: Array, mean: Array) -> Array:
    return best - mean - rng.random() * rng.random()


def _levy_flight(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    return 0.01 * LEVY_SCALE * rng.normal(size=shape) / abs(rng.normal(size=shape)) ** (1 / 1.5)


def step(swarm: Swarm, iteration: int, iterations: int) -> Moves:
    rng, best, mean = swarm.rng, swarm.best, swarm.positions.mean(axis=0)
    proposals = np.empty_like(swarm.positions)
    dives = np.zeros(len(proposals), bool)
    for member, hawk in enumerate(swarm.positions):
        energy, jump, slips = prey(rng, iteration / iterations)
        soft = abs(energy) >= 0.5
        if abs(energy) >= 1:
            move = perch_by_family(rng, best, mean) if slips else perch_by_another(swarm, hawk)
        elif slips:
            dives[member] = True
            move = best - energy * abs(jump * best - (hawk if soft else mean))
        elif soft:
            move = best - hawk - energy * abs(jump * best - hawk)
        else:
            move = best - energy * abs(best - hawk)
        proposals[member] = move
    moved = yield from swarm.move(swarm.members, proposals, if_better=dives)
    missed = np.clip(proposals[~moved], 0, 1)
    zigzags = missed + rng.random(missed.shape) * _levy_flight(rng, missed.shape)
    yield from swarm.move(swarm.members[~moved], zigzags, if_better=True)
