"""Scoring a classifier on the labelled images of a dataset that it has not seen."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..classification.classifier import Classifier, Verdicts
from ..datasets.classes import ClassTable
from ..datasets.seen import unseen
from ..errors import UserError
from ..evaluation.pairing import paired_comparison
from ..evaluation.predictions import Predictions
from ..imaging.arrays import Image
from ..parallel import with_progress
from ..progress import Progress, silent
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from ..workspace.images import ImageRecord

MOST_GROUPS = 25


@dataclass(frozen=True, eq=False)
class Evaluation:
    predictions: Predictions
    excluded: int
    images: list[ImageRecord]
    """Empty in a record, which has none."""
    verdicts: Verdicts | None = None
    """In the model's own classes."""
    seconds_per_image: float | None = None

    def summary(self) -> dict[str, Any]:
        scores = self.predictions.summary()
        unfamiliar = int(self.verdicts.unfamiliar.sum()) if self.verdicts else 0
        return {"n": scores["n"], "excluded": self.excluded, "unfamiliar": unfamiliar, **scores}

    def groupings(self) -> dict[str, list[str]]:
        """Each metadata column's value for every image. Many numbers are put into quarters."""
        found = {}
        for column in sorted({name for image in self.images for name in image.metadata}):
            values = [str(image.metadata.get(column, "")) for image in self.images]
            if len(set(values)) > 8:
                values = _in_quarters(values)
            if 1 < len(set(values)) <= MOST_GROUPS:
                found[column] = [value or "not given" for value in values]
        return found

    def compared_with(self, other: Evaluation) -> dict[str, Any]:
        """On the images that neither model has seen."""
        own, others = ([image.id for image in one.images] for one in (self, other))
        _, ours, theirs = np.intersect1d(own, others, return_indices=True)
        first, second = self.predictions.among(ours), other.predictions.among(theirs)
        if first.classes != second.classes:
            first, second = _comparable(first, second)
        paired = paired_comparison(first.truth, first.predicted, second.predicted)
        return paired | {"first": first.summary(), "second": second.summary()}


def _comparable(first: Predictions, second: Predictions) -> tuple[Predictions, Predictions]:
    """Two models that name their classes alike in another order, or else by malignancy."""
    names = [name.casefold() for name in second.classes]
    if sorted(names) == sorted(name.casefold() for name in first.classes):
        order = [names.index(name.casefold()) for name in first.classes]
        probabilities = second.probabilities[:, order]
        return first, Predictions(first.classes, first.truth, probabilities, first.malignant)

    def two_classes(one: Predictions) -> Predictions:
        if one.malignant is None:
            raise UserError("These models have different classes, so they cannot be compared.")
        real, chance = one.against_the_rest(one.malignant)
        both = np.column_stack([1 - chance, chance])
        return Predictions(["benign", "malignant"], real.astype(int), both, [False, True])

    return two_classes(first), two_classes(second)


def _in_quarters(values: list[str]) -> list[str]:
    try:
        numbers = np.array([value or "nan" for value in values], float)
    except ValueError:
        return values
    edges = np.unique(np.nanquantile(numbers, np.linspace(0, 1, 5), method="nearest"))
    quarter = np.digitize(numbers, edges[1:-1])
    spans = {q: numbers[(quarter == q) & np.isfinite(numbers)] for q in np.unique(quarter)}
    names = {q: f"{span.min():g} to {span.max():g}" for q, span in spans.items() if len(span)}
    return [names[q] if np.isfinite(n) else "" for q, n in zip(quarter, numbers, strict=True)]


def score_images(
    workspace: Workspace,
    classifier: Classifier,
    images: Sequence[ImageRecord],
    progress: Progress = silent,
) -> Evaluation:
    """Unlabelled images are passed over, and seen ones counted out."""
    table = ClassTable(workspace)
    match = table.match(classifier.classes, [image.label for image in images if image.label])
    progress(0, "Leaving out the images that the model has seen")
    fair = [image for image in unseen(workspace, classifier.model.seen, images) if image.label]

    def prepare(image: ImageRecord) -> Image:
        return classifier.prepared(workspace.images.pixels(image))

    start = time.perf_counter()
    verdicts = classifier.verdicts_on_prepared(
        with_progress(prepare, fair, progress, "Classifying")
    )
    seconds = (time.perf_counter() - start) / len(fair) if fair else None
    truth = np.array([match.numbers[image.label or ""] for image in fair], int)
    # Evened out, an unfamiliar image's would sum to whichever side has more classes.
    probabilities = verdicts.if_familiar @ match.members
    predictions = Predictions(match.classes, truth, probabilities, table.malignant(match.classes))
    excluded = sum(bool(image.label) for image in images) - len(fair)
    return Evaluation(predictions, excluded, fair, verdicts, seconds)


def evaluate_classifier(
    workspace: Workspace, classifier: Classifier, dataset: Dataset, progress: Progress = silent
) -> Evaluation:
    """On the dataset that it was trained on, that is the test part."""
    images = workspace.images.of(dataset.id)
    if not any(image.label for image in images):
        raise UserError(f"{dataset.name} has no labels to score against.")
    return score_images(workspace, classifier, images, progress)
