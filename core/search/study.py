"""The study loop: which settings to train next, and never the same ones twice."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import optuna
from optuna.trial import TrialState

from .optimisers import OPTIMISERS
from .space import Space

Score: TypeAlias = float | None
"""Higher is better. None is a failed training."""

PATIENCE = 20
"""Repeated proposals in a row after which an untried setting is drawn at random."""
DRAWS = 5000
"""Random draws that must all be repeats before a space counts as used up."""

optuna.logging.set_verbosity(optuna.logging.WARNING)


def run_study(
    space: Space,
    optimiser: str,
    budget: int,
    seed: int,
    train: Callable[[dict[str, Any]], Score],
    finished: Iterable[tuple[Mapping[str, Any], Score]] = (),
) -> None:
    """Calls `train` until `budget` settings are scored, or until no new one is left.

    To resume, pass the trials already `finished`. The seeded optimiser proposes them again and
    is answered from the record, which brings it to the state that an unbroken run had.
    """
    scores = {frozenset(settings.items()): score for settings, score in finished}
    sampler = OPTIMISERS[optimiser].sampler(space, budget, seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    rng = np.random.default_rng([seed, 1])
    proposed: set[frozenset[tuple[str, Any]]] = set()
    repeats = 0

    def key(proposal: Mapping[str, Any]) -> frozenset[tuple[str, Any]]:
        return frozenset(space.effective(proposal).items())

    def score(proposal: Mapping[str, Any]) -> Score:
        proposed.add(key(proposal))
        if key(proposal) not in scores:
            scores[key(proposal)] = train(space.effective(proposal))
        return scores[key(proposal)]

    while len(scores) < budget:
        if repeats < PATIENCE:
            trial = study.ask(dict(space.dimensions))
            repeats = repeats + 1 if key(trial.params) in proposed else 0
            value = score(trial.params)
            study.tell(trial, value, TrialState.FAIL if value is None else TrialState.COMPLETE)
            continue
        draws = map(space.at, rng.random((DRAWS, len(space.dimensions))))
        untried = next((draw for draw in draws if key(draw) not in proposed), None)
        if untried is None:
            return
        score(untried)
        repeats = 0
