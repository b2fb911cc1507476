"""Blind second readings, each paired with the image's first reading, and their agreement."""

from dataclasses import dataclass

from .database import Database

DISAGREEMENT = 0.65
"""The Jaccard index below which ISIC's challenge counts an outline as wrong."""
_READINGS = "SELECT readings.*, name FROM readings JOIN images ON images.id = image_id"


@dataclass(frozen=True)
class Reading:
    image_id: int
    name: str
    second_reader: str
    second_id: int
    first_reader: str | None
    first_id: int | None
    dice: float | None
    jaccard: float | None
    settled_by: str | None


class Readings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, image_id: int, reader: str, mask_id: int) -> None:
        """Takes the place of this reader's earlier reading, whose mask stays in the history."""
        self._database.execute(
            "INSERT INTO readings (image_id, second_reader, second_id) VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET second_id = excluded.second_id, dice = NULL, jaccard = NULL "
            "WHERE second_id != excluded.second_id",
            (image_id, reader, mask_id),
        )

    def score(self, reading: Reading) -> None:
        self._database.execute(
            "UPDATE readings SET first_reader = ?, first_id = ?, dice = ?, jaccard = ? "
            "WHERE image_id = ? AND second_reader = ?",
            (
                *(reading.first_reader, reading.first_id, reading.dice, reading.jaccard),
                *(reading.image_id, reading.second_reader),
            ),
        )

    def settle(self, image_id: int, reviewer: str) -> None:
        """The scores stay those of the independent readings."""
        sql = "UPDATE readings SET settled_by = ? WHERE image_id = ? AND first_id IS NOT NULL"
        self._database.execute(sql, (reviewer, image_id))

    def of_image(self, image_id: int) -> list[Reading]:
        sql = f"{_READINGS} WHERE image_id = ? ORDER BY jaccard"
        return [Reading(**row) for row in self._database.execute(sql, (image_id,))]

    def of_dataset(self, dataset_id: int) -> list[Reading]:
        """Worst agreement first."""
        sql = f"{_READINGS} WHERE +dataset_id = ? ORDER BY jaccard NULLS LAST, image_id"
        return [Reading(**row) for row in self._database.execute(sql, (dataset_id,))]
