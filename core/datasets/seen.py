"""A model's memory of the images that it learned from, which holds no picture and no name."""

from collections.abc import Sequence

import numpy as np

from ..imaging.arrays import Array
from ..imaging.fingerprints import words
from ..workspace import Workspace
from ..workspace.images import ImageRecord
from .duplicates import copies
from .names import isic_number
from .splits import family_numbers


def _isic_number(image: ImageRecord) -> int | None:
    return isic_number(str(image.metadata.get("isic_id", image.name)))


def remember(
    workspace: Workspace, images: Sequence[ImageRecord], earlier: dict[str, Array] | None = None
) -> dict[str, Array]:
    """Fingerprints and public ISIC ids, added to the memory of the model that it started from."""
    numbers = [number for image in images if (number := _isic_number(image)) is not None]
    memory = {
        "fingerprints": words(workspace.images.fingerprints(images)),
        "isic_ids": np.array(numbers, np.uint32),
    }
    return {
        name: np.unique(np.concatenate([values, (earlier or {}).get(name, values[:0])]), axis=0)
        for name, values in memory.items()
    }


def seen_among(
    workspace: Workspace, memory: dict[str, Array], images: Sequence[ImageRecord]
) -> set[int]:
    """The ids of those `images` that are remembered ones, or copies of them."""
    if not memory:
        return set()
    numbers = set(memory["isic_ids"].tolist())
    ours, theirs = words(workspace.images.fingerprints(images)), memory["fingerprints"]
    positions = {*copies(ours, theirs)[:, 0].tolist(), *copies(theirs, ours)[:, 1].tolist()}
    seen = [i for n, i in enumerate(images) if n in positions or _isic_number(i) in numbers]
    groups = {image.duplicate_group for image in seen} - {None}
    return {image.id for image in seen} | {i.id for i in images if i.duplicate_group in groups}


def new_to(
    workspace: Workspace, memory: dict[str, Array], val: list[ImageRecord]
) -> list[ImageRecord]:
    """Validation images for fine-tuning a model, which would be too sure of those it has learnt.

    All of them, if it has learnt them all.
    """
    known = seen_among(workspace, memory, val) if val else set()
    return [image for image in val if image.id not in known] or val


def unseen(
    workspace: Workspace, memory: dict[str, Array], images: Sequence[ImageRecord]
) -> list[ImageRecord]:
    """Those of one dataset's `images` that are a fair test.

    Another picture of a lesion or patient that the model has learnt is not.
    """
    if not (seen := seen_among(workspace, memory, images)):
        return list(images)
    family = family_numbers(workspace, images[0].dataset_id)
    # Training sets aside what straddles two parts, and it stays aside here.
    tainted = {family.get(image.id) for image in images if image.id in seen or image.leaked}
    return [image for image in images if family.get(image.id) not in tainted]
