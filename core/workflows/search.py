"""The run that searches for a dataset's best classifier, then scores it on the test part."""

import hashlib
import json
import shlex
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..classification.classifier import Classifier
from ..classification.examples import Examples, spool
from ..classification.presets import DEFAULT_PRESET, PRESETS, preset_named
from ..classification.settings import Settings
from ..datasets.seen import remember
from ..datasets.splits import parts
from ..errors import UserError
from ..imaging.arrays import Image, resize
from ..networks.backbones import backbone_named
from ..networks.device import device_in_use
from ..networks.model_file import ModelFile
from ..progress import Progress
from ..search.optimisers import optimiser_named
from ..search.study import Score, run_study
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from ..workspace.images import ImageRecord
from ..workspace.runs import Run
from .classifier_scores import score_images
from .models import find_model

LEAST_TRAINING_IMAGES = 3
"""Of each class."""
MOST_TRIALS = 1000
Trial = dict[str, Any]
"""A run's step: `trial` from 1, `settings`, `seconds`, and the validation scores or an `error`."""


@dataclass(frozen=True)
class Request:
    """Named as the command's options are."""

    optimizer: str = "hho"
    space: str = DEFAULT_PRESET
    backbone: str = "mobilenetv2"
    trials: int = PRESETS[DEFAULT_PRESET].trials
    seed: int = 0

    def command(self, dataset: Dataset) -> str:
        options = [f"--{name} {value}" for name, value in asdict(self).items()]
        return " ".join(["lesionlab search", shlex.quote(dataset.name), *options])


@dataclass(frozen=True)
class LabelledParts:
    classes: list[str]
    train: list[ImageRecord]
    val: list[ImageRecord]
    test: list[ImageRecord]
    left_out: int
    """Test images that share a picture, lesion or patient with another part."""

    def sizes(self) -> dict[str, int]:
        return {"train": len(self.train), "val": len(self.val), "test": len(self.test)}

    def digest(self) -> str:
        """Changes if a trial's score could."""
        members = [[(image.id, image.label) for image in part] for part in (self.train, self.val)]
        return hashlib.sha256(json.dumps(members).encode()).hexdigest()


def labelled_parts(workspace: Workspace, dataset: Dataset) -> LabelledParts:
    """Refuses a dataset that no classifier could be trained and validated on."""
    split = parts(workspace, dataset.id)
    train, val, test = ([i for i in p if i.label] for p in (split.train, split.val, split.test))
    classes = sorted({image.label for image in train + val + test if image.label})
    if not classes:
        raise UserError(
            f"{dataset.name} has no labels. Import it with class folders or a label sheet."
        )
    if len(classes) == 1:
        raise UserError(
            f"{dataset.name} has only one class, {classes[0]}. A classifier needs two or more."
        )
    counts = Counter(image.label for image in train)
    if few := [name for name in classes if counts[name] < LEAST_TRAINING_IMAGES]:
        listed = ", ".join(f"{name} has {counts[name]}" for name in few[:5])
        raise UserError(
            f"Too few images: each class needs {LEAST_TRAINING_IMAGES} in the training part, and "
            f"{listed}{', among others' * (len(few) > 5)}. Add images or merge classes."
        )
    if len({image.label for image in val}) < 2:
        raise UserError(
            f"Too few images: the validation part of {dataset.name} needs two or more classes, "
            "from lesions and patients that are not in the training part."
        )
    return LabelledParts(classes, train, val, test, split.left_out)


def launch(workspace: Workspace, dataset: Dataset, request: Request) -> Run:
    """Refuses a bad request now, not from the queue."""
    preset_named(request.space)
    if not 1 <= request.trials <= MOST_TRIALS:
        raise UserError(f"A search takes 1 to {MOST_TRIALS} trials, not {request.trials}.")
    optimiser, backbone = optimiser_named(request.optimizer), backbone_named(request.backbone)
    labelled_parts(workspace, dataset)
    title = f"{optimiser.title}, {backbone.title} on {dataset.title}"
    return workspace.runs.submit("search", title, dataset.id, asdict(request))


def model_name(run: Run) -> str:
    return f"classifier-{run.id}"


def winner(trials: Sequence[Trial]) -> Trial | None:
    """By balanced accuracy, then by loss: on a small validation part, ties are common."""
    scored = [trial for trial in trials if "error" not in trial]
    return max(scored, key=lambda t: (t["balanced_accuracy"], -t["loss"]), default=None)


class _Search:
    def __init__(self, workspace: Workspace, run: Run, split: LabelledParts) -> None:
        from ..classification.training import Trainer  # imports Keras, which the app does without

        self._workspace, self._run, self._classes = workspace, run, split.classes
        self._request = request = Request(**run.settings)
        self._preset = PRESETS[request.space]
        self._folder = workspace.runs.folder(run.id)
        self._reported = 0.0
        self.trials = workspace.runs.steps(run.id)
        self._seen = remember(workspace, split.train + split.val)
        examples = self._decode(split.train, "training"), self._decode(split.val, "validation")
        self._report(0, "Loading the backbone")
        self._trainer = Trainer(
            request.backbone,
            self._preset.setup,
            split.classes,
            *examples,
            request.seed,
            self._folder,
        )

    def _report(self, share_of_trial: float, stage: str) -> None:
        self._reported = time.monotonic()
        share = (len(self.trials) + share_of_trial) / self._request.trials
        self._workspace.runs.report(self._run.id, share, stage)

    def _progress(self, prefix: str) -> Progress:
        def progress(share: float, stage: str) -> None:
            if time.monotonic() - self._reported > 0.25:
                self._report(share, f"{prefix}: {stage.lower()}")

        return progress

    def _decode(self, images: list[ImageRecord], part: str) -> Examples:
        side, progress = self._preset.setup.side, self._progress(f"Reading {part} images")

        def pixels(done: int, image: ImageRecord) -> Image:
            progress(0, f"{done} of {len(images)}")
            return resize(self._workspace.images.pixels(image), (side, side))

        labels = np.array([self._classes.index(image.label or "") for image in images])
        return Examples(spool(map(pixels, range(len(images)), images), self._folder), labels)

    def _train(self, settings: dict[str, Any]) -> Score:
        run, number, start = self._run, len(self.trials) + 1, time.monotonic()
        trial: Trial = {"trial": number, "settings": settings}
        progress = self._progress(f"Trial {number} of {self._request.trials}")
        try:
            trained = self._trainer.train(
                Settings(**settings), [self._request.seed, number], progress
            )
        except (FloatingPointError, MemoryError) as error:
            trial["error"] = str(error) or "It ran out of memory."
        else:
            trial |= trained.validation
            if winner([*self.trials, trial]) is trial:
                card = trained.card | {"validation": trained.validation}
                data = ModelFile.of(trained.network, card, self._seen).to_bytes()
                self._workspace.models.save(model_name(run), "classifier", data, run.id)
        trial["seconds"] = time.monotonic() - start
        self._workspace.runs.add_step(run.id, number, trial)
        self.trials.append(trial)
        print(json.dumps(trial), flush=True)
        return trial.get("balanced_accuracy")

    def complete(self) -> None:
        finished = [(trial["settings"], trial.get("balanced_accuracy")) for trial in self.trials]
        request, space = self._request, self._preset.space
        run_study(space, request.optimizer, request.trials, request.seed, self._train, finished)


def carry_out(workspace: Workspace, run: Run) -> None:
    dataset = workspace.datasets.get(run.dataset_id)
    split = labelled_parts(workspace, dataset)
    if workspace.runs.steps(run.id) and run.facts["split"] != split.digest():
        raise UserError(
            f"The images or labels of {dataset.name} have changed since this search began, so its "
            "trials cannot be compared with new ones. Start a new search."
        )
    workspace.runs.note(run.id, device=device_in_use(), split=split.digest(), parts=split.sizes())
    search = _Search(workspace, run, split)
    search.complete()
    if (best := winner(search.trials)) is None:
        raise UserError(f"Every trial failed. {search.trials[-1]['error']}")

    workspace.runs.report(run.id, 1, "Scoring the winner on the test part")
    name = model_name(run)
    test = score_images(workspace, Classifier(find_model(workspace, name)), split.test)
    validation = {key: best[key] for key in ("accuracy", "balanced_accuracy")}
    result = {
        "model": name,
        "trials": len(search.trials),
        "settings": best["settings"],
        "validation": {"n": len(split.val), **validation},
        "test": test.summary() | {"excluded": test.excluded + split.left_out},
    }
    workspace.runs.note(run.id, result=result)
