"""Counts and filtered lists of a dataset's images, quick enough to ask for on every click."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from .database import Database

MOST_VALUES = 100
"""A column with more distinct values than this is searched by typing, not from a list."""
type Choices = tuple[str | None, ...]


@dataclass(frozen=True)
class Summary:
    images: int
    masks: int
    leaked: int
    """Images that share a lesion, patient or picture with an earlier part."""
    balance: dict[tuple[str | None, str | None], int]
    """Images by class and part."""

    def _totals(self, place: int) -> Counter[str | None]:
        totals: Counter[str | None] = Counter()
        for key, count in self.balance.items():
            totals[key[place]] += count
        return totals

    @property
    def classes(self) -> dict[str, int]:
        return {label: n for label, n in self._totals(0).items() if label is not None}

    @property
    def unlabelled(self) -> int:
        return self._totals(0)[None]

    @property
    def splits(self) -> dict[str, int]:
        return {part: n for part in ("train", "val", "test") if (n := self._totals(1)[part])}


@dataclass(frozen=True)
class Filter:
    """An empty choice allows anything. Among choices, None stands for images that have none."""

    labels: Choices = ()
    splits: Choices = ()
    reviews: Choices = ()
    name: str = ""
    field: tuple[str, str] | None = None
    """A sheet's column and its value."""
    leaked: bool = False


class Gallery:
    def __init__(self, database: Database) -> None:
        self._database = database

    def summary(self, dataset_id: int) -> Summary:
        rows = self._database.execute(
            "SELECT label, split, count(*), count(mask_id), sum(leaked) FROM images "
            "INDEXED BY images_by_class WHERE dataset_id = ? GROUP BY label, split",
            (dataset_id,),
        ).fetchall()
        images, masks, leaked = (sum(row[column] for row in rows) for column in (2, 3, 4))
        return Summary(images, masks, leaked, {(row[0], row[1]): row[2] for row in rows})

    def matching(self, dataset_id: int, wanted: Filter) -> list[int]:
        """Image ids, in the order in which they came."""
        tests = ["dataset_id = ?"]
        values: list[Any] = [dataset_id]
        choices = {"label": wanted.labels, "split": wanted.splits, "review": wanted.reviews}
        for column, chosen in choices.items():
            if chosen:
                tests.append(f"ifnull({column}, '') IN ({', '.join('?' * len(chosen))})")
                values += [choice or "" for choice in chosen]
        if wanted.name:
            tests.append("(instr(name, ?) OR instr(lower(name), lower(?)))")
            values += [wanted.name] * 2
        if wanted.leaked:
            tests.append("leaked")
        if wanted.field and wanted.field[0] in ("lesion_id", "patient_id"):
            tests.append(f"{wanted.field[0]} = ?")
            values.append(wanted.field[1])
        elif wanted.field:
            # The stored JSON is compact, so finding the pair as text spares parsing each row.
            pair = json.dumps(dict([wanted.field]), ensure_ascii=False, separators=(",", ":"))[1:-1]
            tests.append("(instr(metadata, ',' || ?) OR instr(metadata, '{' || ?))")
            values += [pair] * 2
        index = "images_by_dataset" if wanted.field else "images_by_class"
        sql = f"SELECT json_group_array(id) FROM images INDEXED BY {index} WHERE "
        found = self._database.execute(sql + " AND ".join(tests), values).fetchone()[0]
        return sorted(json.loads(found))

    def duplicate_groups(self, dataset_id: int) -> list[list[int]]:
        """Each group's image ids."""
        sql = (
            "SELECT json_group_array(id) FROM images WHERE dataset_id = ? "
            "AND duplicate_group IS NOT NULL GROUP BY duplicate_group"
        )
        return [json.loads(row[0]) for row in self._database.execute(sql, (dataset_id,))]

    def fields(self, dataset_id: int) -> dict[str, list[str]]:
        """The sheets' columns, each with its values, or with none if it has too many."""
        sql = "SELECT fields FROM datasets WHERE id = ?"
        row = self._database.execute(sql, (dataset_id,)).fetchone()
        return json.loads(row[0]) if row else {}

    def index_fields(self, dataset_id: int) -> None:
        found: defaultdict[str, set[str]] = defaultdict(set)
        sql = "SELECT lesion_id, patient_id, metadata FROM images WHERE dataset_id = ?"
        for lesion, patient, metadata in self._database.execute(sql, (dataset_id,)):
            pairs = {"lesion_id": lesion, "patient_id": patient, **json.loads(metadata)}
            for name, value in pairs.items():
                if value is not None and len(found[name]) <= MOST_VALUES:
                    found[name].add(value)
        fields = {
            name: sorted(values, key=_numbers_in_order) if len(values) <= MOST_VALUES else []
            for name, values in sorted(found.items())
        }
        sql = "UPDATE datasets SET fields = ? WHERE id = ?"
        self._database.execute(sql, (json.dumps(fields), dataset_id))


def _numbers_in_order(value: str) -> tuple[float, str]:
    return float(value) if value.replace(".", "", 1).isdecimal() else float("inf"), value.casefold()
