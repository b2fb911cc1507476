"""The run that trains a classifier by a recipe, then scores it and its rivals on the test part."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from ..classification.job import CHECKPOINT, Job, Outcome
from ..classification.training import Task
from ..datasets.seen import new_to, remember
from ..datasets.splits import family_numbers
from ..evaluation.class_scores import ClassScores
from ..evaluation.pairing import paired_comparison
from ..workspace import Workspace
from ..workspace.runs import Run
from .classifier_scores import Evaluation
from .labelled import Decoder, begin, conclude
from .models import find_model
from .recipe_request import RecipeRequest


def _rivals(outcome: Outcome, test: Evaluation, decode: Decoder) -> list[dict[str, Any]]:
    """Each one's scores, and how far the whole system is ahead of it."""
    if outcome.rivals is None or not test.images:
        return []
    ours, rows = test.predictions, []
    for name, theirs in outcome.rivals(
        decode(test.images, outcome.model.input_side).pixels
    ).items():
        scores = ClassScores.of(ours.classes, ours.truth, theirs)
        figures = dict(scores.accuracy.named("accuracy"))
        figures |= scores.balanced_accuracy.named("balanced_accuracy")
        rows.append(
            {"name": name, **figures, **paired_comparison(ours.truth, ours.predicted, theirs)}
        )
    return rows


def carry_out(workspace: Workspace, run: Run) -> None:
    request, split = RecipeRequest(**run.settings), begin(workspace, run)
    start = find_model(workspace, request.model) if request.model else None
    if start:
        split = replace(split, val=new_to(workspace, start.seen, split.val))
    (recipe, preparation), learnt = request.resolved(), split.train + split.val
    folder, progress = workspace.runs.folder(run.id), partial(workspace.runs.report, run.id)
    decode = Decoder(workspace, split, preparation, folder, progress)
    train, val = decode.train_and_val(recipe.setup)
    task = Task(recipe.backbone, recipe.setup, split.classes, train, val, request.seed)
    job = Job(task, recipe.settings, folder, progress, partial(workspace.runs.add_step, run.id))
    job = replace(job, trials=request.trials or job.trials, start=start)
    if request.sweeps:
        numbers = family_numbers(workspace, learnt[0].dataset_id)
        job = replace(job, families=np.array([numbers[image.id] for image in learnt]))

    outcome = import_module(f"..classification.{recipe.module}", __package__).train(job)
    card = outcome.model.card | preparation.card() | {"recipe": request.recipe}
    model = replace(
        outcome.model, card=card, seen=remember(workspace, learnt, start.seen if start else None)
    )
    test, result = conclude(workspace, run, split, model, val)
    result |= {"rivals": _rivals(outcome, test, decode), **outcome.findings}
    workspace.runs.note(run.id, result=result)
    (folder / CHECKPOINT).unlink(missing_ok=True)
