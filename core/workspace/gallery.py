"""Counts and filtered pages of a dataset's images, answered from indexes."""

from dataclasses import dataclass

from .database import Database


@dataclass(frozen=True)
class Summary:
    images: int
    masks: int
    classes: dict[str, int]
    unlabelled: int
    splits: dict[str, int]
    duplicate_groups: int
    leaked: int


class Gallery:
    def __init__(self, database: Database) -> None:
        self._database = database

    def summary(self, dataset_id: int) -> Summary:
        def counts(column: str) -> dict[str, int]:
            sql = f"SELECT {column}, count(*) FROM images WHERE dataset_id = ? GROUP BY 1"
            return {k: n for k, n in self._database.execute(sql, (dataset_id,)) if k is not None}

        images, masks, labelled, groups, leaked = self._database.execute(
            "SELECT count(*), count(mask_id), count(label), count(DISTINCT duplicate_group), "
            "total(leaked) FROM images WHERE dataset_id = ?",
            (dataset_id,),
        ).fetchone()
        return Summary(
            images, masks, counts("label"), images - labelled, counts("split"), groups, int(leaked)
        )
