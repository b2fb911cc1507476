"""Changes that a user makes to a dataset after importing it."""

from collections.abc import Sequence

from ..errors import UserError
from ..workspace import Workspace
from .names import NameIndex


def choose(
    workspace: Workspace, dataset_id: int, label: str | None, names: Sequence[str]
) -> list[int]:
    """The ids of a class's images, and of images given by name or stem."""
    rows = workspace.images.columns(dataset_id, "id", "name", "label")
    chosen = [row["id"] for row in rows if label and row["label"] == label]
    if not chosen and (label or not names):
        classes = ", ".join(workspace.gallery.summary(dataset_id).classes) or "none"
        raise UserError(f"Name an image or a class. The classes are: {classes}.")
    index = NameIndex([row["name"] for row in rows])
    for name in names:
        found = index.find(name)
        if doubt := index.ambiguity(found) if found else "No image has this name.":
            raise UserError(f"{name}: {doubt}")
        chosen += [rows[position]["id"] for position in found]
    return chosen


def relabel(workspace: Workspace, dataset_id: int, image_ids: Sequence[int], label: str) -> None:
    """A blank label clears theirs. One that differs from a class only in case joins that class."""
    label = " ".join(label.split())
    with workspace.transaction():
        workspace.images.update(["label"], ((None, image_id) for image_id in image_ids))
        others = workspace.gallery.summary(dataset_id).classes
        label = next((other for other in others if other.casefold() == label.casefold()), label)
        workspace.images.update(["label"], ((label or None, image_id) for image_id in image_ids))
