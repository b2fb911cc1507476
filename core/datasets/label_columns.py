"""Works out which of a sheet's columns hold the class."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..errors import UserError
from .names import DIAGNOSIS

type Columns = Mapping[str, Sequence[str]]

NO_LABELS = "none"
"""The choice of label column that takes no labels from sheets."""
_LABEL = re.compile(
    r"(class|label|category|diagnosis|target)(_?(name|id|idx|label))?|labels|classes|dx"
    r"|benign_malignant|malignant|cell_type|(lesion|clinical)_(type|class|diagnosis)"
    r"|diagnostic|diagnose|klasse|ground_truth"
)
_NEVER_LABEL = re.compile(
    r"(.*_)?(age|sex|gender|site|locali[sz]ation|location|licen[sc]e|attribution|date|notes?"
    r"|comments?|width|height|pixels|mask|review|reviewer|fold|path|url|source|biopsy|synthetic"
    r"|fitzpatrick|original)(_.*)?|dx_type|dataset|image_type|index|unnamed.*"
)
_MISSING = {"", "unknown", "nan", "n/a", "#n/a", "na", "null"}
_TICKS = {"true": True, "x": True, "yes": True, "false": False, "": False, "no": False}


class AmbiguousLabels(UserError):
    def __init__(self, sheet: str, candidates: list[str], columns: Columns) -> None:
        super().__init__(
            f"In {sheet} the class could be in any of: {', '.join(candidates)}. "
            f"Choose one with --label-column, or {NO_LABELS}."
        )
        self.sheet = sheet
        self.candidates = candidates
        self.preview = {name: list(cells[:6]) for name, cells in columns.items()}


@dataclass(frozen=True)
class Labels:
    columns: list[str]
    values: list[str | None]
    unclear: frozenset[int] = frozenset()
    """Rows that tick several classes, or hold something other than a tick."""


def snake(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def present(cell: str) -> bool:
    return cell.lower() not in _MISSING


@lru_cache(maxsize=1024)
def _tick(cell: str) -> bool | None:
    """None if the cell says neither yes nor no."""
    try:
        return {0.0: False, 1.0: True}.get(float(cell.replace(",", ".")))
    except ValueError:
        return _TICKS.get(cell.lower())


def _binary(cells: Sequence[str]) -> bool:
    """Allows for a totals row and the odd slip."""
    ticks = [_tick(cell) for cell in cells if cell]
    return ticks.count(None) <= len(ticks) / 5


def _from_column(name: str, cells: Sequence[str]) -> Labels:
    diagnosis = DIAGNOSIS.search(name) and _binary(cells)
    other = "benign" if "malignant" in name else f"not {name}"
    said = "malignant" if "malignant" in name else name

    def label(cell: str) -> str | None:
        if not cell or (cell.lower() != "unknown" and not present(cell)):
            return None
        if diagnosis:
            return {True: said, False: other, None: None}[_tick(cell)]
        return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)

    known = {cell: label(cell) for cell in set(cells)}
    return Labels([name], [known[cell] for cell in cells])


def _are_classes(names: list[str], rows: list[list[bool | None]], optional: bool) -> bool:
    """Yes-or-no columns may as well be unrelated facts, such as `malignant` and `smoker`."""
    ticks = Counter(min(2, row.count(True)) for row in rows)
    diagnoses = sum(bool(DIAGNOSIS.search(name)) for name in names)
    if diagnoses == len(names):
        return ticks[2] <= len(rows) / 5
    one_each = ticks[1] >= 0.9 * len(rows) and not optional
    return (diagnoses >= 2 or one_each) and ticks[2] <= len(rows) / 50


def _one_hot(columns: Columns, optional: bool) -> Labels | None:
    binary = [
        name
        for name, cells in columns.items()
        if _binary(cells) and (any(cells) or DIAGNOSIS.search(name))
    ]
    for names in binary, [name for name in binary if DIAGNOSIS.search(name)]:
        if len(names) < 2:
            continue
        classes = [n.upper() if len(n) <= 5 and DIAGNOSIS.fullmatch(n) else n for n in names]
        rows = [[*map(_tick, row)] for row in zip(*(columns[n] for n in names), strict=True)]
        if _are_classes(names, rows, optional):
            # ISIC 2017 has no column for its third class.
            rest = "nevus" if {*map(snake, names)} == {"melanoma", "seborrheic_keratosis"} else None
            unclear = {n for n, row in enumerate(rows) if None in row or row.count(True) > 1}
            if rest and any(cell and _tick(cell) is False for cell in columns[names[0]]):
                # Where no is written as 0, a blank is a missing answer and not a nevus.
                blank = {n for name in names for n, cell in enumerate(columns[name]) if not cell}
                unclear |= {n for n in blank if True not in rows[n]}
            values = [classes[row.index(True)] if True in row else rest for row in rows]
            clear = [None if n in unclear else value for n, value in enumerate(values)]
            return Labels(names, clear, frozenset(unclear))
    return None


def _distinct(names: list[str], columns: Columns) -> list[str]:
    """Without columns that are mostly blank, or that number another column's classes."""
    full = [n for n in names if 2 * sum(map(present, columns[n])) > len(columns[n])] or names
    numeric = [n for n in full if all(re.fullmatch(r"[\d.,-]*", c) for c in set(columns[n]))]

    def same(a: str, b: str) -> bool:
        pairs = set(zip(columns[a], columns[b], strict=True))
        return len(pairs) == len(set(columns[a])) == len(set(columns[b]))

    worded = [name for name in full if name not in numeric]
    return [n for n in full if n in worded or not any(same(n, other) for other in worded)]


def find_labels(sheet: str, columns: Columns, chosen: str | None, optional: bool) -> Labels | None:
    """`columns` leaves out names and ids. Where labels are `optional`, nothing is guessed."""
    if chosen is not None:
        name = next((name for name in columns if snake(name) == snake(chosen)), None)
        return _from_column(name, columns[name]) if name else None
    if "diagnosis_1" in columns:  # the ISIC Archive's hierarchy; only its top is always filled
        return _from_column("diagnosis_1", columns["diagnosis_1"])
    if "label" in columns and "mask_source" in columns:  # LesionLab's own export
        return Labels(["label"], [cell or None for cell in columns["label"]])
    possible = {n: cells for n, cells in columns.items() if not _NEVER_LABEL.fullmatch(snake(n))}
    named = [name for name in possible if _LABEL.fullmatch(snake(name)) and any(possible[name])]
    if named in ([], ["malignant"]) and (one_hot := _one_hot(possible, optional)):
        return one_hot
    candidates = _distinct(named, possible)
    if not candidates and not optional:
        candidates = [
            name
            for name, cells in possible.items()
            if any(cells) and len(set(cells)) <= max(20, len(cells) // 10)
        ]
        # One unknown column among known ones may be anything, so it is asked about too.
        if len(candidates) == 1 and len(columns) > 1:
            (name,) = candidates
            if not any(map(DIAGNOSIS.search, {name, *columns[name]})):
                raise AmbiguousLabels(sheet, candidates, columns)
    if len(candidates) > 1:
        raise AmbiguousLabels(sheet, candidates, columns)
    return _from_column(candidates[0], columns[candidates[0]]) if candidates else None
