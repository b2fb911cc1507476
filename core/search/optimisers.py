"""The table of optimisers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from optuna.samplers import BaseSampler, RandomSampler, TPESampler

from ..errors import UserError
from . import falcon_finch, grey_wolves, harris_hawks, sparrows
from .sampler import SwarmSampler, population_for
from .space import Space
from .swarm import Step


@dataclass(frozen=True)
class Optimiser:
    title: str
    sampler: Callable[[Space, int, int], BaseSampler]
    """From the space, the budget in trainings and a seed."""
    step: Step | None = None
    """A swarm's rule."""


def _swarm(title: str, step: Step) -> Optimiser:
    return Optimiser(title, partial(SwarmSampler, step), step)


def _tpe(space: Space, budget: int, seed: int) -> BaseSampler:
    # Optuna's own ten random first trials would be most of a small budget.
    return TPESampler(n_startup_trials=population_for(budget), seed=seed)


OPTIMISERS = {
    "hho": _swarm("Harris hawks", harris_hawks.step),
    "spasa": _swarm("Sparrow search", sparrows.step),
    "gwo": _swarm("Grey wolf", grey_wolves.step),
    "ffo": _swarm("Falcon-finch", falcon_finch.step),
    "tpe": Optimiser("TPE (Bayesian)", _tpe),
    "random": Optimiser("Random", lambda space, budget, seed: RandomSampler(seed)),
}


def optimiser_named(name: str) -> Optimiser:
    if name not in OPTIMISERS:
        raise UserError(f"No optimiser is named {name!r}. There are: {', '.join(OPTIMISERS)}.")
    return OPTIMISERS[name]
