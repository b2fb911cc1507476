"""Scoring a segmenter on the masks of a dataset that people drew and that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..datasets.seen import unseen
from ..errors import UserError
from ..evaluation.intervals import mean_interval
from ..evaluation.mask_scores import MaskScore, probability_scores, score_mask, summarise
from ..imaging.arrays import size_of
from ..parallel import with_progress
from ..progress import Progress, silent
from ..segmentation.unet import Segmenter
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from ..workspace.images import ImageRecord


def trusted_mask_id(workspace: Workspace, image: ImageRecord) -> int | None:
    """A mask that a person edited or imported. A mere proposal would favour its own model."""
    if image.mask_id == image.reference_id:
        return image.mask_id
    drawn = {v.id for v in workspace.masks.versions(image.id) if v.origin == "person"}
    return image.mask_id if image.mask_id in drawn else image.reference_id


def trusted_masks(workspace: Workspace, images: Sequence[ImageRecord]) -> dict[int, int]:
    """By image id, for those that have one."""
    return {image.id: found for image in images if (found := trusted_mask_id(workspace, image))}


@dataclass(frozen=True)
class ScoredImage:
    image: ImageRecord
    truth_id: int
    score: MaskScore
    confidence: float


@dataclass(frozen=True)
class SegmenterScores:
    images: list[ScoredImage]
    excluded: int = 0

    @cached_property
    def _means(self) -> dict[str, Any]:
        return summarise([scored.score for scored in self.images])

    def summary(self) -> dict[str, Any]:
        return {"n": len(self.images), "excluded": self.excluded, "missing": 0, **self._means}

    def compared_with(self, old: SegmenterScores) -> dict[str, Any] | None:
        """On the images that neither model has seen."""
        before = {scored.image.id: scored.score.jaccard for scored in old.images}
        pairs = [(s.score.jaccard, before[s.image.id]) for s in self.images if s.image.id in before]
        if not pairs:
            return None
        return {
            "n": len(pairs),
            "jaccard": sum(now for now, _ in pairs) / len(pairs),
            "previous_jaccard": sum(then for _, then in pairs) / len(pairs),
            "change_interval": mean_interval([now - then for now, then in pairs]),
        }

    def worst_first(self) -> list[ScoredImage]:
        return sorted(self.images, key=lambda scored: scored.score.jaccard)


def score_images(
    workspace: Workspace,
    segmenter: Segmenter,
    images: Sequence[ImageRecord],
    progress: Progress = silent,
) -> SegmenterScores:
    """At full size. Images with no trusted mask are passed over, and seen ones counted out."""
    truths = trusted_masks(workspace, images)
    fair = [i for i in unseen(workspace, segmenter.model.seen, images) if i.id in truths]

    def scored(image: ImageRecord) -> ScoredImage:
        prediction = segmenter(workspace.images.pixels(image))
        truth = workspace.masks.runs(truths[image.id])
        score = score_mask(prediction.mask(image.size), truth.decode())
        probability = prediction.probability[::2, ::2]
        soft = probability_scores(probability, truth.decode(size_of(probability)))
        score = MaskScore(score.counts, {**score.values, **soft})
        return ScoredImage(image, truths[image.id], score, prediction.confidence)

    return SegmenterScores(
        list(with_progress(scored, fair, progress, "Scoring")), len(truths) - len(fair)
    )


def evaluate_segmenter(
    workspace: Workspace, segmenter: Segmenter, dataset: Dataset, progress: Progress = silent
) -> SegmenterScores:
    """On every image of the dataset that the model was neither trained nor tuned on."""
    scores = score_images(workspace, segmenter, workspace.images.of(dataset.id), progress)
    if not (scores.images or scores.excluded):
        raise UserError(f"{dataset.name} has no imported or edited masks to score against.")
    return scores
