"""Image records and their pixels."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from posixpath import basename
from typing import Any

from ..errors import UserError
from ..imaging.arrays import Image, Size, fit_within, resize
from ..imaging.fingerprints import fingerprint
from ..imaging.reading import read_image, read_picture
from ..imaging.writing import jpeg_bytes
from .database import Database
from .files import Files, free_unused

PREVIEW_SIDE = 512
"""Galleries and networks read a stored copy this large, not the original."""


@dataclass(frozen=True)
class ImageRecord:
    id: int
    dataset_id: int
    name: str
    file: str
    preview: str
    width: int
    height: int
    label: str | None
    split: str | None
    leaked: bool
    duplicate_group: int | None
    lesion_id: str | None
    patient_id: str | None
    metadata: dict[str, Any]
    mask_id: int | None
    mask_source: str | None
    reference_id: int | None
    review: str | None
    confidence: float | None
    orientation: int = 1

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def file_name(self) -> str:
        return basename(self.name)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem


@dataclass(frozen=True)
class StoredImage:
    file: str
    preview: str
    width: int
    height: int
    orientation: int
    fingerprint: bytes


@dataclass(slots=True)
class Facts:
    """What folders and sheets say about an image. None is silence, and changes nothing."""

    label: str | None = None
    split: str | None = None
    lesion_id: str | None = None
    patient_id: str | None = None
    metadata: dict[str, str] = field(default_factory=dict)


def _record(row: sqlite3.Row) -> ImageRecord:
    values = {name: row[name] for name in ImageRecord.__annotations__}
    values.update(metadata=json.loads(row["metadata"]), leaked=bool(row["leaked"]))
    return ImageRecord(**values)


class Images:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def store(self, data: bytes) -> StoredImage:
        """The slow half of adding an image, which threads may do side by side."""
        picture = read_picture(data, PREVIEW_SIDE)
        file = self._files.add(data)
        small = max(picture.size) <= PREVIEW_SIDE
        preview = file if small else self._files.add(jpeg_bytes(picture.pixels))
        marks = fingerprint(picture.pixels)
        return StoredImage(file, preview, *picture.size, picture.orientation, marks)

    def insert(self, dataset_id: int, name: str, stored: StoredImage) -> tuple[int, bool]:
        """The image's id, and whether it is new. A name that another picture has is numbered."""
        path = PurePosixPath(name)
        with self._database.transaction():
            if not self._database.execute(
                "SELECT 1 FROM datasets WHERE id = ?", (dataset_id,)
            ).fetchone():
                raise UserError("That dataset has been deleted.")
            if not all(self._files.path(file).exists() for file in {stored.file, stored.preview}):
                raise UserError("A dataset with the same files was deleted meanwhile. Try again.")
            sql = "SELECT id, file FROM images WHERE dataset_id = ? AND name = ?"
            number = 1
            while taken := self._database.execute(sql, (dataset_id, name)).fetchone():
                if taken["file"] == stored.file:
                    return taken["id"], False
                number += 1
                name = str(path.with_name(f"{path.stem} ({number}){path.suffix}"))
            values = {"dataset_id": dataset_id, "name": name, **vars(stored)}
            return self._database.insert("images", **values), True

    def describe(self, image_id: int, facts: Facts) -> None:
        """Records what a source says of an image. Saying it again undoes no relabelling."""
        self._database.execute(
            """UPDATE images SET
                label = iif(?2 IS NULL OR ?2 IS given_label, label, ?2),
                given_label = coalesce(?2, given_label),
                split = iif(?3 IS NULL OR ?3 IS given_split, split, ?3),
                settled = settled AND (?3 IS NULL OR ?3 IS given_split),
                compared = compared AND (?3 IS NULL OR ?3 IS given_split)
                    AND (?4 IS NULL OR ?4 IS lesion_id) AND (?5 IS NULL OR ?5 IS patient_id),
                given_split = coalesce(?3, given_split),
                lesion_id = coalesce(?4, lesion_id),
                patient_id = coalesce(?5, patient_id),
                metadata = json_patch(metadata, ?6)
            WHERE id = ?1""",
            (
                *(image_id, facts.label, facts.split, facts.lesion_id, facts.patient_id),
                json.dumps(facts.metadata, ensure_ascii=False),
            ),
        )

    def add(
        self,
        dataset_id: int,
        name: str,
        data: bytes,
        label: str | None = None,
        split: str | None = None,
    ) -> ImageRecord:
        stored = self.store(data)
        with self._database.transaction():
            image_id, _ = self.insert(dataset_id, name, stored)
            self.describe(image_id, Facts(label, split))
        return self.get(image_id)

    def columns(self, dataset_id: int, *names: str) -> list[sqlite3.Row]:
        """A few columns of every image, in order: far lighter than whole records."""
        sql = f"SELECT {', '.join(names)} FROM images WHERE dataset_id = ? ORDER BY id"
        return self._database.execute(sql, (dataset_id,)).fetchall()

    def revision(self, dataset_id: int, *names: str) -> int:
        """Changes whenever those columns do, or the dataset's images."""
        sql = f"SELECT json_group_array(json_array(id, {', '.join(names)})) FROM images "
        return hash(
            self._database.execute(sql + "WHERE dataset_id = ?", (dataset_id,)).fetchone()[0]
        )

    def update(self, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Each row holds a value for each named column, then the image's id."""
        sql = f"UPDATE images SET {', '.join(f'{name} = ?' for name in names)} WHERE id = ?"
        with self._database.transaction():
            self._database.connection.executemany(sql, rows)

    def fingerprints(self, images: Iterable[ImageRecord]) -> bytes:
        """Joined, in the order given."""
        sql = "SELECT fingerprint FROM images WHERE id = ?"
        rows = [self._database.execute(sql, (image.id,)).fetchone() for image in images]
        if None in rows:
            raise UserError("That image has been deleted.")
        return b"".join(row[0] for row in rows)

    def original(self, image: ImageRecord) -> bytes:
        """The file as it came, with whatever private fields it had."""
        return self._read(image.file)

    def _read(self, digest: str) -> bytes:
        try:
            return self._files.path(digest).read_bytes()
        except FileNotFoundError as error:
            raise UserError("That image has been deleted.") from error

    def bytes_stored(self, dataset_id: int) -> int:
        return sum(
            self._files.path(row[0]).stat().st_size for row in self.columns(dataset_id, "file")
        )

    def all_compared(self, dataset_id: int) -> bool:
        sql = "SELECT 1 FROM images WHERE dataset_id = ? AND NOT compared"
        return self._database.execute(sql, (dataset_id,)).fetchone() is None

    def delete(self, image: ImageRecord) -> None:
        """With its masks and reviews. Its dataset's duplicates must then be found afresh."""
        with self._database.transaction():
            self._database.execute("DELETE FROM images WHERE id = ?", (image.id,))
            self.update(["compared"], [(False, i.id) for i in self.of(image.dataset_id, limit=1)])
        free_unused(self._database, self._files, {image.file, image.preview})

    def get(self, image_id: int) -> ImageRecord:
        row = self._database.execute("SELECT * FROM images WHERE id = ?", (image_id,)).fetchone()
        if row is None:
            raise UserError("That image has been deleted.")
        return _record(row)

    def of(self, dataset_id: int, offset: int = 0, limit: int = -1) -> list[ImageRecord]:
        """A dataset's images, in the order in which they came."""
        sql = "SELECT * FROM images WHERE dataset_id = ? ORDER BY id LIMIT ? OFFSET ?"
        return [_record(row) for row in self._database.execute(sql, (dataset_id, limit, offset))]

    def file_names(self, dataset_id: int, offset: int, limit: int) -> dict[int, str]:
        """By id, in the same order. Several times quicker than their whole records."""
        sql = "SELECT id, name FROM images WHERE dataset_id = ? ORDER BY id LIMIT ? OFFSET ?"
        rows = self._database.execute(sql, (dataset_id, limit, offset))
        return {number: basename(name) for number, name in rows}

    def count(self, dataset_id: int) -> int:
        sql = "SELECT count(*) FROM images WHERE dataset_id = ?"
        return int(self._database.execute(sql, (dataset_id,)).fetchone()[0])

    def position(self, image: ImageRecord) -> int:
        """How many of its dataset's images come before this one."""
        sql = "SELECT count(*) FROM images WHERE dataset_id = ? AND id < ?"
        return int(self._database.execute(sql, (image.dataset_id, image.id)).fetchone()[0])

    def pixels(self, image: ImageRecord, longest: int | None = PREVIEW_SIDE) -> Image:
        """The upright picture, no longer than `longest`; None gives it at full size."""
        stored = image.preview if longest and longest <= PREVIEW_SIDE else image.file
        pixels, _ = read_image(self._read(stored), longest)
        return resize(pixels, fit_within(image.size, longest)) if longest else pixels
