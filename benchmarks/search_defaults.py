"""Chooses the search's defaults on validation images alone: backbone, size, optimiser and space."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean, stdev

from core.classification.preparation import Preparation
from core.classification.training import Task, Trainer
from core.classification.trials import Order, Trial, result_of, run_trial
from core.datasets.importing import import_path
from core.progress import silent
from core.search.optimisers import OPTIMISERS
from core.search.study import run_study
from core.workflows.labelled import Decoder, labelled_parts
from core.workflows.search_request import Request
from core.workspace import Workspace

from . import samples
from .common import print_table

DATASETS = "two", "seven"
type Search = Callable[[str, Request], list[Trial]]


def searcher(folder: Path) -> Search:
    """Its searches prune nothing."""
    workspace = Workspace(folder / "workspace")
    import_path(workspace, "two", samples.benign_malignant(folder / "two", 1000) / "train")
    import_path(workspace, "seven", samples.ham10000(folder / "seven") / "train")

    def search(dataset: str, request: Request) -> list[Trial]:
        split = labelled_parts(workspace, workspace.datasets.named(dataset))
        decode = Decoder(workspace, split, Preparation(), folder, silent)
        # These datasets hold training images only, so both held-out parts can validate.
        parts = decode(split.train, request.size), decode(split.val + split.test, request.size)
        trainer = Trainer(Task(request.backbone, request.setup, split.classes, *parts, 0), folder)
        trials = []

        def train(batch):
            order = Order(len(trials) + 1, batch[0], request.seed, request.objective, [], (2, 0))
            trials.append(run_trial(trainer, order)[0])
            return [result_of(trials[-1])]

        run_study(request.ranges, request.optimizer, request.trials, request.seed, train)
        return trials

    return search


def scores(trials: list[Trial]) -> list[float]:
    return [trial.get("score", 0) for trial in trials]


def backbones(search: Search) -> None:
    rows = []
    for backbone in "mobilenetv2", "mobilenetv3-large", "convnext-pico":
        for size in 112, 160:
            request = Request.of(backbone=backbone, size=size, optimizer="random", trials=4)
            rows.append([backbone, size, *(mean(scores(search(d, request))) for d in DATASETS)])
    print_table(["Backbone", "Size", "Two classes", "Seven"], rows)


def optimisers(search: Search) -> None:
    rows = []
    for name in OPTIMISERS:
        shared = {"backbone": "mobilenetv2", "size": 160, "optimizer": name, "trials": 12}
        bests = [max(scores(search("seven", Request.of(seed=n, **shared)))) for n in range(3)]
        rows.append([name, mean(bests), stdev(bests)])
    print_table(["Optimiser", "Best of 12", "S.d."], rows)


def spaces(search: Search) -> None:
    rows, with_rate = [], {"learning_rate": "0.00001..0.001"}
    for space, more in ("quick", {}), ("thorough", {}), ("hho-paper", {}), ("hho-paper", with_rate):
        request = Request.of(space, set=more, optimizer="random", trials=4)
        found = [search(dataset, request) for dataset in DATASETS]
        seconds = round(mean(trial["seconds"] for trials in found for trial in trials))
        rows.append([" + ".join([space, *more]), *(max(scores(one)) for one in found), seconds])
    print_table(["Space, best of 4", "Two classes", "Seven", "Seconds a trial"], rows)


if __name__ == "__main__":
    comparisons = {compare.__name__: compare for compare in (backbones, optimisers, spaces)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=comparisons)
    compare = comparisons[parser.parse_args().what]
    with tempfile.TemporaryDirectory() as temporary:
        compare(searcher(Path(temporary)))
