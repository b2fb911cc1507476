"""Image records and their pixels."""

import json
import sqlite3
from dataclasses import dataclass, fields
from pathlib import PurePosixPath
from typing import Any

from ..errors import UserError
from ..imaging.arrays import Image, Size, fit_within, resize
from ..imaging.reading import read_image
from ..imaging.writing import jpeg_bytes
from .database import Database
from .files import Files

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

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem


def _record(row: sqlite3.Row) -> ImageRecord:
    values = {field.name: row[field.name] for field in fields(ImageRecord)}
    values.update(metadata=json.loads(row["metadata"]), leaked=bool(row["leaked"]))
    return ImageRecord(**values)


class Images:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def add(
        self,
        dataset_id: int,
        name: str,
        data: bytes,
        label: str | None = None,
        split: str | None = None,
    ) -> ImageRecord:
        pixels, (width, height) = read_image(data, PREVIEW_SIDE)
        image_id = self._database.insert(
            "images",
            dataset_id=dataset_id,
            name=name,
            file=self._files.add(data),
            preview=self._files.add(jpeg_bytes(pixels) if max(width, height) > 512 else data),
            width=width,
            height=height,
            label=label,
            split=split,
        )
        return self.get(image_id)

    def get(self, image_id: int) -> ImageRecord:
        row = self._database.execute("SELECT * FROM images WHERE id = ?", (image_id,)).fetchone()
        if row is None:
            raise UserError("That image has been deleted.")
        return _record(row)

    def of(self, dataset_id: int, offset: int = 0, limit: int = -1) -> list[ImageRecord]:
        """A dataset's images, in the order in which they came."""
        sql = "SELECT * FROM images WHERE dataset_id = ? ORDER BY id LIMIT ? OFFSET ?"
        return [_record(row) for row in self._database.execute(sql, (dataset_id, limit, offset))]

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
        pixels, _ = read_image(self._files.path(stored), longest)
        return resize(pixels, fit_within(image.size, longest)) if longest else pixels
