"""The study loop: which settings to train next, and never the same ones twice."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import optuna
from optuna.trial import TrialState

from .optimisers import OPTIMISERS
from .sampler import SwarmSampler
from .space import Space

type Proposal = Mapping[str, Any]

PATIENCE = 20
"""Repeated proposals in a row after which an untried setting is drawn at random."""
DRAWS = 5000
"""Random draws that must all be repeats before a space counts as used up."""

optuna.logging.set_verbosity(optuna.logging.WARNING)


@dataclass(frozen=True)
class Result:
    score: float | None
    """Higher is better. None is a failed training."""
    pruned: bool = False


def _tell(study: optuna.Study, trial: optuna.Trial, result: Result) -> None:
    if result.score is None:
        study.tell(trial, state=TrialState.FAIL)
    elif result.pruned:
        trial.report(result.score, 0)
        study.tell(trial, state=TrialState.PRUNED)
    else:
        study.tell(trial, result.score)


def run_study(
    space: Space,
    optimiser: str,
    budget: int,
    seed: int,
    train: Callable[[list[dict[str, Any]]], Sequence[Result]],
    finished: Iterable[tuple[Proposal, Result]] = (),
    width: int = 1,
) -> None:
    """Gives `train` up to `width` settings at once, until `budget` are scored or none is left.

    To resume, pass the trials already `finished`. The seeded optimiser proposes them again and
    is answered from the record, which brings it to the state that an unbroken run had.
    """
    results = {frozenset(settings.items()): result for settings, result in finished}
    proposed: set[frozenset[tuple[str, Any]]] = set()

    def key(proposal: Proposal) -> frozenset[tuple[str, Any]]:
        return frozenset(space.effective(proposal).items())

    def score(proposals: Sequence[Proposal]) -> list[Result]:
        proposed.update(map(key, proposals))
        if new := {key(p): space.effective(p) for p in proposals if key(p) not in results}:
            results.update(zip(new, train(list(new.values())), strict=True))
        return [results[key(proposal)] for proposal in proposals]

    sampler = OPTIMISERS[optimiser].sampler(space, budget, seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    rng, repeats = np.random.default_rng([seed, 1]), 0
    while (before := len(proposed)) < budget:
        if repeats < PATIENCE and space.dimensions:
            ready = sampler.ready if isinstance(sampler, SwarmSampler) else width
            count = min(width, ready, budget - before)
            trials = [study.ask(dict(space.dimensions)) for _ in range(count)]
            for trial, result in zip(trials, score([t.params for t in trials]), strict=True):
                _tell(study, trial, result)
            repeats = repeats + 1 if len(proposed) == before else 0
            continue
        draws = map(space.at, rng.random((DRAWS, len(space.dimensions))))
        untried = next((draw for draw in draws if key(draw) not in proposed), None)
        if untried is None:
            return
        score([untried])
        repeats = 0


def importances(space: Space, scored: Iterable[tuple[Proposal, float]]) -> dict[str, float]:
    """How much of the scores' variation each setting explains, among those that every trial has."""
    study = optuna.create_study(direction="maximize")
    for settings, value in scored:
        searched = {name: d for name, d in space.dimensions.items() if name in settings}
        params = {name: space.nearest(name, settings[name]) for name in searched}
        trial = optuna.trial.create_trial(params=params, distributions=dict(searched), value=value)
        study.add_trial(trial)
    if len(study.trials) < 4 or len({trial.value for trial in study.trials}) < 2:
        return {}
    evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.3)
    return optuna.importance.get_param_importances(study, evaluator=evaluator)
