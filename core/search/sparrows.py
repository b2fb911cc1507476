"""The sparrow search algorithm (Xue and Shen, 2020)."""

import numpy as np

from ..imaging.arrays import Array
from .swarm import Moves, Swarm, cost_gap

SAFE_BELOW = 0.8


def roles(swarm: Swarm) -> tuple[Array, Array]:
    """The producers, who are the best fifth, and the others, each best first."""
    ranked = swarm.ranked()
    count = max(1, round(0.2 * len(ranked)))
    return ranked[:count], ranked[count:]


def best_of(swarm: Swarm, members: Array) -> Array:
    return swarm.positions[members[swarm.costs[members].argmin()]].copy()


def starve(rng: np.random.Generator, bird: Array, worst: Array, rank: int) -> Array:
    return rng.normal() * np.exp((worst - bird) / rank**2)


def follow(rng: np.random.Generator, bird: Array, producer: Array) -> Array:
    return producer + np.mean(rng.choice([-1, 1], len(bird)) * abs(bird - producer))


def step(swarm: Swarm, iteration: int, iterations: int) -> Moves:
    rng, size = swarm.rng, len(swarm.members)
    producers, others = roles(swarm)
    worst, worst_cost = swarm.positions[swarm.ranked()[-1]].copy(), swarm.costs.max()
    safe = rng.random() < SAFE_BELOW

    proposals = [
        bird * np.exp(-rank / ((1 - rng.random()) * iterations)) if safe else bird + rng.normal()
        for rank, bird in enumerate(swarm.positions[producers], 1)
    ]
    yield from swarm.move(producers, proposals, if_better=True)

    producer = best_of(swarm, producers)
    proposals = [
        starve(rng, bird, worst, rank) if rank > size / 2 else follow(rng, bird, producer)
        for rank, bird in enumerate(swarm.positions[others], len(producers) + 1)
    ]
    yield from swarm.move(others, proposals, if_better=True)

    scouts = rng.choice(size, max(1, round(0.1 * size)), replace=False)
    proposals = [
        swarm.best + rng.normal(size=len(bird)) * abs(bird - swarm.best)
        if cost > swarm.best_cost
        else bird + rng.uniform(-1, 1) * abs(bird - worst) / (cost_gap(cost, worst_cost) + 1e-12)
        for bird, cost in zip(swarm.positions[scouts], swarm.costs[scouts], strict=True)
    ]
    yield from swarm.move(scouts, proposals, if_better=True)
