"""Scoring a classifier on the labelled images of a dataset that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..classification.classifier import Classifier
from ..datasets.seen import seen_among
from ..errors import UserError
from ..evaluation.class_scores import ClassScores
from ..imaging.arrays import Array, Image
from ..progress import Progress, silent
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from ..workspace.images import ImageRecord


@dataclass(frozen=True)
class Evaluation:
    classes: list[str]
    images: list[ImageRecord]
    truth: Array
    """(images,) indices of classes."""
    probabilities: Array
    """(images, classes)."""
    excluded: int

    @property
    def scores(self) -> ClassScores:
        return ClassScores.of(self.classes, self.truth, self.probabilities.argmax(axis=1))

    def cell(self, true: int, predicted: int) -> list[tuple[ImageRecord, float]]:
        """A confusion matrix cell's images and their probabilities, most confident first."""
        inside = (self.truth == true) & (self.probabilities.argmax(axis=1) == predicted)
        pairs = [(self.images[i], self.probabilities[i, predicted]) for i in np.flatnonzero(inside)]
        return sorted(pairs, key=lambda pair: -pair[1])

    def summary(self) -> dict[str, Any]:
        return {"n": len(self.images), "excluded": self.excluded, **self.scores.summary()}


def _class_numbers(classes: list[str], images: Sequence[ImageRecord]) -> dict[str | None, int]:
    exact = {name: number for number, name in enumerate(classes)}
    known = {name.casefold(): number for name, number in exact.items()} | exact
    labels = sorted({image.label for image in images if image.label})
    if unknown := [label for label in labels if not {label, label.casefold()} & known.keys()]:
        raise UserError(
            f"The model does not know the class{'es' * (len(unknown) > 1)} "
            f"{', '.join(unknown[:10])}. It knows: {', '.join(classes)}."
        )
    return {label: known[label if label in known else label.casefold()] for label in labels}


def _unseen(
    workspace: Workspace, classifier: Classifier, images: Sequence[ImageRecord]
) -> list[ImageRecord]:
    """Another picture of a lesion or patient that the model has learnt is no fair test either."""

    def ties(image: ImageRecord) -> set[tuple[int, str]]:
        ids = enumerate([image.lesion_id, image.patient_id, image.duplicate_group])
        return {(kind, str(value).casefold()) for kind, value in ids if value}

    seen = seen_among(workspace, classifier.model.seen, images)
    if not seen:
        return list(images)
    # A search sets aside what straddles two parts, and it stays aside here.
    tainted = {tie for image in images if image.id in seen or image.leaked for tie in ties(image)}
    return [i for i in images if not (i.id in seen or i.leaked or ties(i) & tainted)]


def score_images(
    workspace: Workspace,
    classifier: Classifier,
    images: Sequence[ImageRecord],
    progress: Progress = silent,
) -> Evaluation:
    """Unlabelled images are passed over, and seen ones counted out."""
    numbers = _class_numbers(classifier.classes, images)
    progress(0, "Leaving out the images that the model has seen")
    unseen = [image for image in _unseen(workspace, classifier, images) if image.label]

    def pixels(done: int, image: ImageRecord) -> Image:
        if done % 16 == 0:
            progress(done / len(unseen), f"Classifying image {done + 1} of {len(unseen)}")
        return workspace.images.pixels(image)

    probabilities = classifier.probabilities(map(pixels, range(len(unseen)), unseen))
    truth = np.array([numbers[image.label] for image in unseen], int)
    excluded = sum(bool(image.label) for image in images) - len(unseen)
    return Evaluation(classifier.classes, unseen, truth, probabilities, excluded)


def evaluate_classifier(
    workspace: Workspace, classifier: Classifier, dataset: Dataset, progress: Progress = silent
) -> Evaluation:
    """On the dataset that a search ran on, that is its test part."""
    images = workspace.images.of(dataset.id)
    if not any(image.label for image in images):
        raise UserError(f"{dataset.name} has no labels to score against.")
    return score_images(workspace, classifier, images, progress)
