"""Grey wolf optimisation (Mirjalili et al., 2014)."""

from .swarm import Moves, Swarm


def step(swarm: Swarm, iteration: int, iterations: int) -> Moves:
    reach = 2 * (1 - iteration / iterations)
    leaders = swarm.leaders[:, None]
    draws = len(leaders), *swarm.positions.shape
    distances = abs(swarm.rng.uniform(0, 2, draws) * leaders - swarm.positions)
    pulls = leaders - reach * swarm.rng.uniform(-1, 1, draws) * distances
    yield from swarm.move(swarm.members, pulls.mean(axis=0))
