"""The run that searches for a dataset's best classifier, then scores it on the test part."""

import json
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from ..classification.training import Task
from ..classification.trials import (
    OUT_OF_MEMORY,
    MakeRunner,
    OneDevice,
    Order,
    Trial,
    finished,
    rank,
    result_of,
    winner,
)
from ..datasets.seen import remember
from ..errors import FreshStart, UserError
from ..networks.model_file import ModelFile
from ..search.study import Result, run_study
from ..workspace import Workspace
from ..workspace.runs import Run
from .labelled import Decoder, LabelledParts, begin, conclude
from .search_request import Request

MOST_GROWTH = 1.5
"""Of a worker's memory. TensorFlow never frees all that it has traced, but a new worker does."""
SETTLING_TRIALS = 3


class _Search:
    def __init__(
        self, workspace: Workspace, run: Run, split: LabelledParts, make_runner: MakeRunner
    ) -> None:
        self._workspace, self._run = workspace, run
        self._request = request = Request(**run.settings)
        self._reported, self._prefix = 0.0, ""
        self._memory: list[int] = []
        self.trials = workspace.runs.steps(run.id)
        self._seen = remember(workspace, split.train + split.val)
        folder = workspace.runs.folder(run.id)
        decode = Decoder(workspace, split, request.preparation, folder, self._progress)
        train, self.val = decode.train_and_val(request.setup)
        workspace.runs.report(run.id, len(self.trials) / request.trials, "Loading the backbone")
        task = Task(request.backbone, request.setup, split.classes, train, self.val, request.seed)
        self._runner = make_runner(task, folder)

    def _progress(self, share_of_trial: float, stage: str) -> None:
        if time.monotonic() - self._reported > 0.25:
            self._reported = time.monotonic()
            share = (len(self.trials) + share_of_trial) / self._request.trials
            text = f"{self._prefix}: {stage.lower()}" if self._prefix else stage
            self._workspace.runs.report(self._run.id, share, text)

    def _record(self, trial: Trial, model: ModelFile | None = None) -> None:
        workspace, run = self._workspace, self._run
        if model and winner([*self.trials, trial]) is trial:
            figures = {key: trial[key] for key in ("balanced_accuracy", "accuracy", "loss")}
            card = model.card | self._request.preparation.card() | {"validation": figures}
            data = replace(model, card=card, seen=self._seen).to_bytes()
            workspace.models.save(run.id, "classifier", data)
        trial["ended"] = time.time()
        workspace.runs.add_step(run.id, trial["trial"], trial)
        self.trials.append(trial)
        print(json.dumps(trial), flush=True)

    def _orders(self, batch: Sequence[dict[str, Any]]) -> list[Order]:
        request, best = self._request, winner(self.trials)
        taken = {trial["trial"] for trial in self.trials}
        numbers = (number for number in count(1) if number not in taken)
        rivals = [[point[2] for point in trial["curve"]] for trial in finished(self.trials)]
        shared = (
            request.seed,
            request.objective,
            rivals * request.prune,
            rank(best) if best else None,
        )
        return [Order(number, one, *shared) for one, number in zip(batch, numbers, strict=False)]

    def _train(self, batch: list[dict[str, Any]]) -> list[Result]:
        settled = self._memory[:SETTLING_TRIALS]
        if not self._request.ray and settled and self._memory[-1] > MOST_GROWTH * max(settled):
            raise FreshStart
        orders, runs = self._orders(batch), self._workspace.runs
        first = orders[0]
        self._prefix = f"Trial {first.number} of {self._request.trials}"
        if self._run.facts.get("out_of_memory") == first.number:
            self._record(first.failed(OUT_OF_MEMORY))
            orders = orders[1:]
        runs.note(self._run.id, training=first.number)
        for trial, model in self._runner(orders, self._progress):
            self._record(trial, model)
            self._memory.append(trial["memory"])
        runs.note(self._run.id, training=None)
        return [result_of(next(t for t in self.trials if t["settings"] == one)) for one in batch]

    def complete(self) -> None:
        request, done = self._request, [(t["settings"], result_of(t)) for t in self.trials]
        # A resumed search must ask for as many at once as it did before, to be told the same.
        width = self._run.facts.get("width", self._runner.width)
        self._workspace.runs.note(self._run.id, width=width)
        plan = request.ranges, request.optimizer, request.trials, request.seed
        run_study(*plan, self._train, done, width)


def carry_out(workspace: Workspace, run: Run, make_runner: MakeRunner = OneDevice) -> None:
    split = begin(workspace, run)
    if finished(workspace.runs.steps(run.id)) and not workspace.models.of_run(run.id):
        raise UserError("This search's best model has been deleted. Start a new search.")
    search = _Search(workspace, run, split, make_runner)
    search.complete()
    stored, best = workspace.models.of_run(run.id), winner(search.trials)
    if stored is None or best is None:
        raise UserError(f"Every trial failed. {search.trials[-1]['error']}")
    validation = {key: best[key] for key in ("accuracy", "balanced_accuracy", "macro_f1")}
    _, result = conclude(workspace, run, split, ModelFile.read(stored.path), search.val)
    result |= {"trials": len(search.trials), "settings": best["settings"]}
    workspace.runs.note(run.id, result=result | {"validation": {"n": len(split.val), **validation}})
