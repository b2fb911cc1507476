"""Training, validation and test parts that share no lesion, patient or picture."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from sqlite3 import Row

import numpy as np

from ..imaging.fingerprints import words
from ..workspace import Workspace
from ..workspace.images import ImageRecord
from .duplicates import components, duplicate_groups
from .names import isic_number

PARTS = "train", "val", "test"
SHARES = {"train": 0.7, "test": 0.15, "val": 0.15}
"""In the order in which a very small class fills them."""
SEED = 0
_COLUMNS = (
    *("id", "name", "file", "label", "split", "given_split", "settled", "leaked"),
    *("duplicate_group", "lesion_id", "patient_id"),
)


@dataclass(frozen=True)
class Parts:
    train: list[ImageRecord]
    val: list[ImageRecord]
    test: list[ImageRecord]
    left_out: int
    """Test images left out for sharing a lesion, patient or picture with another part."""


def _families(rows: Sequence[Row]) -> list[list[Row]]:
    """Images that must stay together."""
    first: dict[tuple[int, object], int] = {}
    pairs = []
    ids = [
        [(row[key] or "").casefold() or None for key in ("lesion_id", "patient_id")] for row in rows
    ]
    # Where lesions are numbered from 1 for each patient, a number names no one lesion.
    patients = Counter(lesion for lesion, patient in set(map(tuple, ids)) if patient)
    for position, (row, (lesion, patient)) in enumerate(zip(rows, ids, strict=True)):
        lesion = None if lesion and lesion.isdecimal() and patients[lesion] > 1 else lesion
        for tie in enumerate([lesion, patient, row["duplicate_group"], isic_number(row["name"])]):
            if tie[1] is not None and first.setdefault(tie, position) != position:
                pairs.append((position, first[tie]))
    families = defaultdict(list)
    heads = components(len(rows), np.array(pairs, np.int64).reshape(-1, 2))
    for head, row in zip(heads.tolist(), rows, strict=True):
        families[head].append(row)
    return list(families.values())


def family_numbers(workspace: Workspace, dataset_id: int) -> dict[int, int]:
    """By image id. Images that must stay together have the same number."""
    families = _families(workspace.images.columns(dataset_id, *_COLUMNS))
    return {row["id"]: number for number, family in enumerate(families) for row in family}


def _mark_leaks(workspace: Workspace, dataset_id: int) -> None:
    changes = []
    for family in _families(workspace.images.columns(dataset_id, *_COLUMNS)):
        earliest = min(
            (row["split"] for row in family if row["split"]), key=PARTS.index, default=""
        )
        for row in family:
            if row["leaked"] != (leaked := row["split"] not in (None, earliest)):
                changes.append((leaked, row["id"]))
    workspace.images.update(["leaked"], changes)


def find_duplicates_and_leaks(workspace: Workspace, dataset_id: int) -> None:
    """Brings both up to date, if any image has come or changed since the last time."""
    if workspace.images.all_compared(dataset_id):
        return
    rows = workspace.images.columns(dataset_id, "id", "fingerprint", "duplicate_group", "compared")
    heads = duplicate_groups(words(b"".join(row["fingerprint"] for row in rows))).tolist()
    sizes = Counter(heads)
    groups = [rows[head]["id"] if sizes[head] > 1 else None for head in heads]
    changes = [
        (group, True, row["id"])
        for group, row in zip(groups, rows, strict=True)
        if group != row["duplicate_group"] or not row["compared"]
    ]
    with workspace.transaction():
        workspace.images.update(["duplicate_group", "compared"], changes)
        _mark_leaks(workspace, dataset_id)


def _shuffled(family: list[Row]) -> bytes:
    """By content, so the same images split the same way however they were named or ordered."""
    return hashlib.sha256(f"{SEED}{min(row['file'] for row in family)}".encode()).digest()


def _assign(rows: Sequence[Row]) -> list[tuple[str, int]]:
    """A part for each image that is not settled yet."""
    given = {row["given_split"] for row in rows}
    # Only a part that the user did not give is made, from their training or unassigned images.
    shares = {part: share for part, share in SHARES.items() if part == "train" or part not in given}

    def fixed(row: Row) -> bool:
        return bool(row["settled"] or row["split"] in ("val", "test"))

    counts = Counter((row["label"], row["split"]) for row in rows if fixed(row))
    chosen = [(row["split"], row["id"]) for row in rows if fixed(row) and not row["settled"]]
    for family in sorted(_families(rows), key=_shuffled):
        free = [row for row in family if not fixed(row)]
        if not free:
            continue
        if taken := {row["split"] for row in family if fixed(row)}:
            part = min(taken, key=PARTS.index)
        else:
            label = Counter(row["label"] for row in free).most_common(1)[0][0]
            empty = [part for part in shares if not counts[label, part]]
            fullness = {p: (counts[label, p] + len(free) / 2) / s for p, s in shares.items()}
            # A patient with most of the images must not become the whole test part.
            large = len(free) > max(2, len(rows) * SHARES["test"])
            part = empty[0] if empty and not large else min(fullness, key=fullness.__getitem__)
        for row in free:
            own = "train" if row["split"] and part not in shares else part
            counts[row["label"], own] += 1
            chosen.append((own, row["id"]))
    return chosen


def _settled(workspace: Workspace, dataset_id: int) -> bool:
    find_duplicates_and_leaks(workspace, dataset_id)
    return all(row[0] for row in workspace.images.columns(dataset_id, "settled"))


def settle(workspace: Workspace, dataset_id: int) -> None:
    """Gives every image its part. Once given, a part never changes."""
    if _settled(workspace, dataset_id):
        return
    with workspace.transaction():
        chosen = _assign(workspace.images.columns(dataset_id, *_COLUMNS))
        workspace.images.update(["settled", "split"], ((True, *choice) for choice in chosen))
        _mark_leaks(workspace, dataset_id)


@contextmanager
def splitting(workspace: Workspace, dataset_id: int, keep: bool) -> Iterator[Parts]:
    """`parts`, whose new split is undone if the block raises, or unless `keep`.

    A split is final, so one made before the labels and lesion ids have come would spoil them.
    """
    with nullcontext() if _settled(workspace, dataset_id) else workspace.transaction(commit=keep):
        yield parts(workspace, dataset_id)


def parts(workspace: Workspace, dataset_id: int) -> Parts:
    """The user's split, completed where need be, with no twin of a held-out image before it."""
    settle(workspace, dataset_id)
    images = workspace.images.of(dataset_id)
    held_out: set[int | None] = set()
    kept = {}
    for part in reversed(PARTS):
        members = [image for image in images if image.split == part]
        kept[part] = [image for image in members if image.duplicate_group not in held_out]
        held_out |= {image.duplicate_group for image in members} - {None}
    test = [image for image in kept["test"] if not image.leaked]
    return Parts(kept["train"], kept["val"], test, len(kept["test"]) - len(test))
