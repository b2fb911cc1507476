"""A dataset's labelled parts, and their pixels as a classifier takes them."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from .. import VERSION
from ..classification.calibration import calibrated
from ..classification.classifier import Classifier
from ..classification.examples import Examples
from ..classification.preparation import Preparation
from ..classification.settings import Setup
from ..datasets.splits import PARTS, Parts, splitting
from ..errors import UserError
from ..imaging.arrays import Image
from ..imaging.spooling import spool
from ..networks.device import device_in_use
from ..networks.model_file import ModelFile
from ..parallel import with_progress
from ..progress import Progress, held_at
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from ..workspace.files import write_atomically
from ..workspace.images import ImageRecord
from ..workspace.runs import Run
from .classifier_scores import Evaluation, score_images

LEAST_TRAINING_IMAGES = 3
"""Of each class."""
SPLIT = "split.json"


@dataclass(frozen=True)
class Census:
    """What a form or an estimate needs to know of `LabelledParts`."""

    train_by_class: list[int]
    val: int
    test: int
    left_out: int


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

    def census(self) -> Census:
        by_class = list(Counter(image.label for image in self.train).values())
        return Census(by_class, len(self.val), len(self.test), self.left_out)

    def digest(self) -> str:
        """Changes if a trial's score could."""
        members = [[(image.id, image.label) for image in part] for part in (self.train, self.val)]
        return hashlib.sha256(json.dumps(members).encode()).hexdigest()


def labelled_parts(workspace: Workspace, dataset: Dataset, keep: bool = True) -> LabelledParts:
    """Refuses a dataset that no classifier could be trained and validated on."""
    with splitting(workspace, dataset.id, keep) as split:
        return _labelled(dataset, split)


def _labelled(dataset: Dataset, split: Parts) -> LabelledParts:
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


def _own_parts(workspace: Workspace, run: Run) -> LabelledParts:
    """A run keeps the images and labels that it began with, whatever is edited meanwhile."""
    dataset = workspace.datasets.get(run.dataset_id)
    path, begun = workspace.runs.folder(run.id) / SPLIT, workspace.runs.steps(run.id)
    if begun and path.exists():
        images = {image.id: image for image in workspace.images.of(dataset.id)}
        stored = json.loads(path.read_text())
        for part in PARTS:
            stored[part] = [replace(images[n], label=c) for n, c in stored[part] if n in images]
        split = LabelledParts(**stored)
    else:
        split = labelled_parts(workspace, dataset)
    if begun and run.facts["split"] != split.digest():
        raise UserError(
            f"Images that this run learns from have left {dataset.name}, so it cannot go on. "
            "Start a new one."
        )
    members = {part: [(i.id, i.label) for i in getattr(split, part)] for part in PARTS}
    write_atomically(path, json.dumps(vars(split) | members).encode())
    return split


def begin(workspace: Workspace, run: Run) -> LabelledParts:
    """Records what a run trains on and with."""
    import keras

    split = _own_parts(workspace, run)
    libraries = "keras", keras.backend.backend(), "openvino", "optuna", "numpy"
    workspace.runs.note(
        run.id,
        device=device_in_use(),
        split=split.digest(),
        parts=split.sizes(),
        versions={"lesionlab": VERSION} | {name: version(name) for name in libraries},
    )
    return split


def conclude(
    workspace: Workspace, run: Run, split: LabelledParts, model: ModelFile, val: Examples
) -> tuple[Evaluation, dict[str, Any]]:
    """Calibrates and stores a run's model, and only then reads the test part, to score it."""
    progress = held_at(1, partial(workspace.runs.report, run.id))
    model = calibrated(model, val, progress)
    name = workspace.models.save(run.id, "classifier", model.to_bytes())
    test = score_images(workspace, Classifier(model), split.test, progress)
    summary = test.summary() | {"excluded": test.excluded + split.left_out}
    return test, {"model": name, "test": summary, "seconds_per_image": test.seconds_per_image}


@dataclass(frozen=True)
class Decoder:
    workspace: Workspace
    split: LabelledParts
    preparation: Preparation
    folder: Path
    progress: Progress

    def __call__(self, images: Sequence[ImageRecord], side: int) -> Examples:
        def prepare(image: ImageRecord) -> Image:
            return self.preparation(self.workspace.images.pixels(image), side)

        rows = with_progress(prepare, images, held_at(0, self.progress), "Reading")
        labels = np.array([self.split.classes.index(image.label or "") for image in images])
        return Examples(spool(rows, self.folder), labels)

    def train_and_val(self, setup: Setup) -> tuple[Examples, Examples]:
        return self(self.split.train, setup.stored_side), self(self.split.val, setup.side)
