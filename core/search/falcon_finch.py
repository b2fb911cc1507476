"""Falcon-finch optimisation: the hawks' moves inside the sparrows' roles.

The published equations contradict each other in places; this is one coherent reading of them.
"""

import numpy as np

from ..imaging.arrays import Array
from .harris_hawks import perch_by_another, perch_by_family, prey
from .sparrows import best_of, follow, roles, starve
from .swarm import Moves, Swarm, cost_gap

SAFE_BELOW = 0.5


def step(swarm: Swarm, iteration: int, iterations: int) -> Moves:
    rng, best, mean = swarm.rng, swarm.best, swarm.positions.mean(axis=0)
    producers, others = roles(swarm)
    worst = swarm.positions[swarm.ranked()[-1]].copy()
    spread = cost_gap(swarm.best_cost, swarm.costs.max())
    safe = rng.random() < SAFE_BELOW

    def produce(rank: int, bird: Array) -> Array:
        if not safe:
            return bird + rng.normal()
        if rng.random() < 0.5:
            return (bird + rng.normal() + perch_by_family(rng, best, mean)) / 2
        return (bird * np.exp(-rank / iterations) + perch_by_another(swarm, bird)) / 2

    def scrounge(rank: int, bird: Array, producer: Array) -> Array:
        energy, jump, slips = prey(rng, iteration / iterations)
        soft = abs(energy) >= 0.5
        if safe or (soft and not slips):
            if rank <= len(swarm.members) / 2:
                return follow(rng, bird, producer)
            hungry = starve(rng, bird, worst, rank)
            return hungry if safe else (hungry + best - producer) / 3
        if not slips:
            flight = bird + rng.uniform(-1, 1, len(bird)) * abs(bird - worst) / (1 + spread)
            return (best - energy * abs(best - bird) + flight) / 2
        chase = jump * best - bird
        return (best + energy * (abs(chase) if soft else chase) + mean + (bird - producer) / 2) / 2

    proposals = [produce(rank, bird) for rank, bird in enumerate(swarm.positions[producers], 1)]
    yield from swarm.move(producers, proposals, if_better=True)
    producer = best_of(swarm, producers)
    ranked = enumerate(swarm.positions[others], len(producers) + 1)
    proposals = [scrounge(rank, bird, producer) for rank, bird in ranked]
    yield from swarm.move(others, proposals, if_better=True)
