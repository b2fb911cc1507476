"""Which of a dataset's masks a network learns from."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..datasets.splits import splitting
from ..errors import UserError
from ..imaging.arrays import Image, Mask, fit_within
from ..imaging.pipeline import Pipeline
from ..parallel import with_progress
from ..progress import Progress, held_at
from ..segmentation.examples import Examples
from ..segmentation.samples import FRAME
from ..workspace import Workspace
from ..workspace.images import ImageRecord

NO_MASKS = (
    "No image in the training part has an accepted or imported mask. "
    "Propose masks on the Segment page and accept them on the Correct page."
)
SOURCES = {
    "accepted": "accepted",
    "reference": "imported",
    "edited": "edited but not accepted",
    "proposal": "proposed but not reviewed",
}


@dataclass(frozen=True)
class TrainingMasks:
    train: list[ImageRecord]
    val: list[ImageRecord]
    test: list[ImageRecord]
    """Every held-out image, with a usable mask or not."""
    left_out: int

    def sources(self) -> dict[str, int]:
        return dict(Counter(SOURCES[image.mask_source or ""] for image in self.train + self.val))


def training_masks(workspace: Workspace, dataset_id: int, with_pending: bool) -> TrainingMasks:
    """Current masks that were accepted or imported; `with_pending`, unreviewed ones too."""
    allowed = tuple(SOURCES) if with_pending else ("accepted", "reference")

    def usable(images: list[ImageRecord]) -> list[ImageRecord]:
        return [i for i in images if i.mask_source in allowed and i.review != "flagged"]

    with splitting(workspace, dataset_id, keep=True) as split:
        if not (train := usable(split.train)):
            raise UserError(NO_MASKS)
    return TrainingMasks(train, usable(split.val), split.test, split.left_out)


def load_examples(
    workspace: Workspace,
    images: list[ImageRecord],
    folder: Path,
    progress: Progress,
    pipeline: str = "",
) -> Examples:
    preprocess = Pipeline.parse(pipeline)

    def pair(image: ImageRecord) -> tuple[Image, Mask]:
        assert image.mask_id
        mask = workspace.masks.pixels(image.mask_id, fit_within(image.size, 2 * FRAME))
        return preprocess(workspace.images.pixels(image)), mask

    pairs = with_progress(pair, images, held_at(0, progress), "Reading")
    return Examples.collect(pairs, len(images), folder)
