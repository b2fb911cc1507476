"""What a reviewer is shown of an image and of the queue. A second reader is told far less."""

from dataclasses import asdict
from typing import Any

from ..workspace import Workspace
from ..workspace.images import ImageRecord
from ..workspace.mask_history import History, MaskVersion
from ..workspace.queue import QueueFilter
from .review_agreement import REFERENCE_READER

UPCOMING = 20
"""How many of the queue's images are listed."""


def _name(image: ImageRecord, blind: bool) -> str:
    # File names and folders often hold the diagnosis, and neighbouring ids share one.
    return f"Case {image.file[:6].upper()}" if blind else image.file_name


def _title(version: MaskVersion) -> str:
    if version.origin == "reference":
        return REFERENCE_READER
    if version.is_proposal:
        return f"{version.author} proposal"
    return f"{'Second reading' if version.blind else 'Edited'} by {version.author}"


def _fresh_proposal(history: History) -> MaskVersion | None:
    """A proposal that has come since anyone last worked here."""
    last_act = history.acts[-1].created if history.acts else 0
    newest = next(reversed(history.versions.values()), None)
    return newest if newest and newest.is_proposal and newest.created > last_act else None


def describe_image(
    workspace: Workspace, image_id: int, reader: str | None = None, arriving: bool = False
) -> dict[str, Any]:
    """`reader` names a blind second reader. Someone `arriving` from another page gets a proposal
    that was just made there, even where it does not stand as the current mask."""
    image, history = workspace.images.get(image_id), workspace.masks.history(image_id)
    sheet = {
        "id": image.id,
        "file": image.file,
        "name": _name(image, bool(reader)),
        "width": image.width,
        "height": image.height,
    }
    versions = list(history.versions.values())
    readings = workspace.masks.readings.of_image(image.id)
    if reader:
        versions = [v for v in versions if v.blind and v.author == reader]
        opened = versions[-1] if versions else None
        sheet |= {"reviews": [], "readings": [], "seen": 0, "working": opened and opened.id}
    else:
        # Until both have finished, the first reader is as blind as the second.
        readings = [reading for reading in readings if reading.jaccard is not None]
        finished = {reading.second_reader for reading in readings}
        versions = [v for v in versions if not v.blind or v.author in finished]
        opened = (_fresh_proposal(history) if arriving else None) or history.working
        sheet |= {
            "label": image.label,
            "state": history.state,
            "current": history.current and history.current.id,
            "working": history.working and history.working.id,
            "seen": len(history.acts),
            "reviews": [asdict(review) for review in history.reviews],
            "readings": [asdict(reading) for reading in readings],
        }
    return sheet | {
        "opened": opened and opened.id,
        "versions": [
            {"id": v.id, "title": _title(v), "confidence": v.confidence, "created": v.created}
            for v in versions
        ],
    }


def describe_queue(
    workspace: Workspace, where: QueueFilter, image_id: int | None
) -> dict[str, Any]:
    """The progress, and the images that follow this one."""
    queue, blind = workspace.masks.queue, bool(where.reader)
    upcoming = []
    for image in map(workspace.images.get, queue.following(where, image_id, UPCOMING)):
        facts = {} if blind else {"state": image.review, "confidence": image.confidence}
        upcoming.append({"id": image.id, "file": image.file, "name": _name(image, blind), **facts})
    return asdict(queue.progress(where)) | {"upcoming": upcoming}
