"""Pipelines in a workspace: saving them, their stages on one image, and whether they help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..datasets.classes import ClassTable
from ..datasets.seen import unseen
from ..datasets.splits import settle
from ..errors import UserError
from ..evaluation.intervals import mean_interval
from ..evaluation.mask_scores import dice
from ..evaluation.pairing import paired_comparison
from ..evaluation.predictions import Predictions
from ..imaging.arrays import Image, Mask, size_of
from ..imaging.pipeline import PAPER_PIPELINES, SOURCE_SIDE, Pipeline, Step, at_working_size
from ..imaging.spoiling import spoiled
from ..memory import pixel_cache
from ..parallel import with_progress
from ..progress import Progress, silent
from ..workspace import Workspace
from ..workspace.datasets import Dataset, valid_name
from ..workspace.images import ImageRecord
from .models import load_classifier
from .segmenter_scores import trusted_masks
from .segmenting import METHODS, Proposer

TOPIC = "pipelines"
MEASURES = {**METHODS, "classifier": "Classifier"}
SAMPLE = 200


def saved_pipelines(workspace: Workspace) -> dict[str, Pipeline]:
    return {name: Pipeline.parse(text) for name, text in workspace.preferences.of(TOPIC).items()}


def save_pipeline(workspace: Workspace, name: str, pipeline: Pipeline) -> None:
    name = valid_name(name, "pipeline")
    with workspace.transaction():
        if (PAPER_PIPELINES | saved_pipelines(workspace)).get(name, pipeline) != pipeline:
            raise UserError(f"Another pipeline is named {name!r}. Choose another name.")
        workspace.preferences.set(TOPIC, name, str(pipeline))


def forget_pipeline(workspace: Workspace, name: str) -> None:
    workspace.preferences.set(TOPIC, name, None)


def find_pipeline(workspace: Workspace, name_or_text: str) -> Pipeline:
    named = (PAPER_PIPELINES | saved_pipelines(workspace)).get(name_or_text)
    return named or Pipeline.parse(name_or_text)


@dataclass(frozen=True)
class Source:
    """An image at a working size, as it is and as it was spoiled."""

    identity: tuple[object, ...]
    clean: Image = field(compare=False)
    before: Image = field(compare=False)


@pixel_cache(16)
def _decoded(workspace: Workspace, image_id: int) -> Image:
    return workspace.images.pixels(workspace.images.get(image_id), SOURCE_SIDE)


def source_of(
    workspace: Workspace, image: ImageRecord, side: int, damage: Mapping[str, float]
) -> Source:
    clean = at_working_size(_decoded(workspace, image.id), side)
    return Source((image.file, side, *damage.items()), clean, spoiled(clean, damage))


@pixel_cache(64)
def stage(source: Source, steps: tuple[Step, ...]) -> Image:
    """Earlier stages are remembered, so a change recomputes only what follows it."""
    return steps[-1](stage(source, steps[:-1])) if steps else source.before


def mask_by(propose: Proposer, pixels: Image) -> Mask:
    """Empty where the method skips the image."""
    mask = propose(pixels, size_of(pixels)).mask
    return np.zeros(pixels.shape[:2], bool) if mask is None else mask


@dataclass(frozen=True)
class Experiment:
    """The same images with and without a pipeline's steps, both at its working size."""

    workspace: Workspace
    pipeline: Pipeline
    damage: Mapping[str, float] = field(default_factory=dict)
    limit: int = SAMPLE
    with_test: bool = False
    """Choosing a pipeline is tuning, so by default the test part is left alone."""
    progress: Progress = silent

    def _versions(self, image: ImageRecord) -> tuple[Image, Image]:
        pixels = self.workspace.images.pixels(image, SOURCE_SIDE)
        before = spoiled(at_working_size(pixels, self.pipeline.side), self.damage)
        return before, self.pipeline.steps_on(before)

    def _each(self, images: Sequence[ImageRecord], lacking: str, work: Any) -> list[Any]:
        images = [image for image in images if self.with_test or image.split != "test"]
        if not images:
            part = "" if self.with_test else " outside its test part"
            raise UserError(f"The dataset has no image{part} with {lacking}.")
        chosen = [
            images[i] for i in np.random.default_rng(0).permutation(len(images))[: self.limit]
        ]
        return list(
            with_progress(lambda i: work(i, *self._versions(i)), chosen, self.progress, "Scoring")
        )

    def _on_masks(self, images: list[ImageRecord], method: str) -> dict[str, Any]:
        workspace, lacking = self.workspace, "an imported or edited mask"
        propose = Proposer(workspace, method)
        truths = trusted_masks(workspace, images)
        if method == "unet":
            images = unseen(workspace, propose.seen, images)
            lacking += " that the U-Net has not learnt"
        images = [image for image in images if image.id in truths]

        def scores(image: ImageRecord, *versions: Image) -> list[float]:
            truth = workspace.masks.pixels(truths[image.id], size_of(versions[0]))
            return [dice(mask_by(propose, pixels), truth) for pixels in versions]

        before, after = np.array(self._each(images, lacking, scores)).T
        means = {"before": float(before.mean()), "after": float(after.mean())}
        interval = mean_interval(after - before) if len(before) > 1 else None
        return {"score": "Dice", "n": len(before), **means, "change_interval": interval}

    def _on_classes(self, images: list[ImageRecord]) -> dict[str, Any]:
        classifier = load_classifier(self.workspace)
        images = [
            image for image in unseen(self.workspace, classifier.model.seen, images) if image.label
        ]
        labels = [image.label or "" for image in images]
        match = ClassTable(self.workspace).match(classifier.classes, labels)

        def answers(image: ImageRecord, *versions: Image) -> tuple[int, Any]:
            return match.numbers[image.label or ""], classifier(versions).if_familiar

        lacking = "a label that the classifier has not learnt"
        truth, both = map(np.array, zip(*self._each(images, lacking, answers), strict=True))
        before, after = (
            Predictions(match.classes, truth, both[:, i] @ match.members) for i in (0, 1)
        )
        score = "balanced_accuracy" if len(set(truth)) > 1 else "accuracy"
        paired = paired_comparison(truth, after.predicted, before.predicted)
        means = {"before": before.scores.summary()[score], "after": after.scores.summary()[score]}
        title, interval = score.replace("_", " ").capitalize(), paired[f"{score}_change_interval"]
        return {"score": title, "n": len(truth), **means, "change_interval": interval}

    def on(self, dataset: Dataset, measure: str) -> dict[str, Any]:
        """`score`, `n`, `before`, `after`, and the paired `change` with its 95% interval."""
        contents, by_class = self.workspace.gallery.summary(dataset.id), measure == "classifier"
        if contents.classes if by_class else contents.masks:
            settle(self.workspace, dataset.id)
        images = self.workspace.images.of(dataset.id)
        found = self._on_classes(images) if by_class else self._on_masks(images, measure)
        return found | {"change": found["after"] - found["before"]}
