"""Chooses the search's defaults on validation images alone: backbone, input size and optimiser."""

import tempfile
from pathlib import Path
from statistics import mean, stdev

from core.classification.preparation import Preparation
from core.classification.presets import PRESETS
from core.classification.training import Task, Trainer
from core.classification.trials import Order, result_of, run_trial
from core.datasets.importing import import_path
from core.progress import silent
from core.search.optimisers import OPTIMISERS
from core.search.study import run_study
from core.workflows.labelled import Decoder, labelled_parts
from core.workflows.search_request import Request
from core.workspace import Workspace

from . import samples
from .common import print_table

BACKBONES, SIDES, SEEDS = (
    ("mobilenetv2", "mobilenetv3-large", "convnext-pico"),
    (112, 160),
    range(3),
)


def scores(trainer: Trainer, optimiser: str, budget: int, seed: int) -> list[float]:
    trials = []

    def train(batch):
        order = Order(len(trials) + 1, batch[0], seed, "balanced_accuracy", [], (2, 0))
        trials.append(run_trial(trainer, order)[0])
        return [result_of(trials[-1])]

    run_study(PRESETS["quick"].space({}), optimiser, budget, seed, train)
    return [trial["score"] for trial in trials]


def main(folder: Path) -> None:
    workspace = Workspace(folder / "workspace")
    import_path(workspace, "two", samples.benign_malignant(folder / "two", 1000) / "train")
    import_path(workspace, "seven", samples.ham10000(folder / "seven") / "train")

    def trainer_for(name: str, backbone: str, side: int | None) -> Trainer:
        split = labelled_parts(workspace, workspace.datasets.named(name))
        setup = Request.of(size=side).setup
        decode = Decoder(workspace, split, Preparation(), folder, silent)
        # These datasets hold training images only, so both held-out parts can validate.
        parts = decode(split.train, setup.side), decode(split.val + split.test, setup.side)
        return Trainer(Task(backbone, setup, split.classes, *parts, 0), folder)

    rows, kept = [], {}
    for backbone in BACKBONES:
        for side in SIDES:
            kept[backbone, side] = [trainer_for(name, backbone, side) for name in ("two", "seven")]
            means = [mean(scores(trainer, "random", 4, 0)) for trainer in kept[backbone, side]]
            rows.append([backbone, side, *means])
    print_table(["Backbone", "Size", "Two classes", "Seven"], rows)
    seven, rows = kept["mobilenetv2", 160][1], []
    for optimiser in OPTIMISERS:
        bests = [max(scores(seven, optimiser, 12, seed)) for seed in SEEDS]
        rows.append([optimiser, mean(bests), stdev(bests)])
    print_table(["Optimiser", "Best of 12", "S.d."], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
