"""How well a blind second reader agrees with the first."""

from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import fmean

from ..evaluation.intervals import mean_interval
from ..evaluation.mask_scores import dice, jaccard
from ..workspace import Workspace
from ..workspace.mask_history import History, MaskVersion
from ..workspace.readings import Reading

REFERENCE_READER = "Imported reference"


def _first_reading(history: History) -> tuple[MaskVersion, str] | None:
    """The mask that someone vouches for, and who. A bare proposal is nobody's reading."""
    first = history.current
    if first is None or history.source not in ("accepted", "reference"):
        return None
    acceptors = [
        a.reviewer for a in history.acts if (a.mask_id, a.verdict) == (first.id, "accepted")
    ]
    return first, acceptors[-1] if acceptors else REFERENCE_READER


def pair_readings(workspace: Workspace, image_id: int) -> None:
    """Scores the image's unscored second readings. Either reader may finish first."""
    masks = workspace.masks
    for reading in masks.readings.of_image(image_id):
        if reading.first_id is None and (first := _first_reading(masks.history(image_id))):
            reading = replace(reading, first_id=first[0].id, first_reader=first[1])
        if reading.first_id and reading.jaccard is None:
            pair = masks.pixels(reading.first_id), masks.pixels(reading.second_id)
            masks.readings.score(replace(reading, dice=dice(*pair), jaccard=jaccard(*pair)))


def paired_readings(workspace: Workspace, dataset_id: int) -> list[Reading]:
    """Worst first. An import may have brought a first reading since the second was made."""
    for reading in workspace.masks.readings.of_dataset(dataset_id):
        if reading.jaccard is None:
            pair_readings(workspace, reading.image_id)
    return workspace.masks.readings.of_dataset(dataset_id)


@dataclass(frozen=True)
class Agreement:
    """Means over pairs of readings."""

    count: int
    dice: float
    jaccard: float
    jaccard_interval: tuple[float, float] | None
    disagreements: int
    unsettled: int


def agreement(readings: list[Reading], threshold: float) -> Agreement | None:
    """None while no image has both readings."""
    paired = [reading for reading in readings if reading.jaccard is not None]
    if not paired:
        return None
    overlaps = [reading.jaccard or 0.0 for reading in paired]
    disputed = [reading for reading in paired if (reading.jaccard or 0.0) < threshold]
    return Agreement(
        len(paired),
        fmean(reading.dice or 0.0 for reading in paired),
        fmean(overlaps),
        mean_interval(overlaps) if len(paired) > 1 else None,
        len(disputed),
        sum(reading.settled_by is None for reading in disputed),
    )


def agreement_by_readers(
    readings: list[Reading], threshold: float
) -> dict[tuple[str, str], Agreement]:
    groups = defaultdict(list)
    for reading in readings:
        groups[reading.first_reader or "", reading.second_reader].append(reading)
    return {pair: found for pair, group in groups.items() if (found := agreement(group, threshold))}
