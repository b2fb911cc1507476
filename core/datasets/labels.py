"""Joins the rows of label sheets to images."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import UserError
from ..workspace.images import Facts
from .label_columns import NO_LABELS, AmbiguousLabels, find_labels, present, snake
from .names import NameIndex, isic_number, split_in, split_name
from .sheets import column_names, read_tables
from .sources import Entry, Skipped

_IMAGE_COLUMN = re.compile(
    r"(isic|image|img|file|photo|picture)_?(id|name|path|file)?|name|path|id"
)
_ROLES = {
    "lesion_id": re.compile(r"lesion(_?(id|no|number))?"),
    "patient_id": re.compile(r"(patient|subject)(_?(id|no|number))?"),
    "split": re.compile(r"split|subset|set|partition|usage"),
}


@dataclass
class SheetFacts:
    facts: defaultdict[int, Facts] = field(default_factory=lambda: defaultdict(Facts))
    """By position in the name index."""
    label_columns: dict[str, list[str]] = field(default_factory=dict)
    """By sheet."""
    without_image: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def _image_column(rows: list[list[str]], index: NameIndex) -> int | None:
    def merit(column: int) -> tuple[bool, int]:
        heading = snake(rows[0][column])
        matched = sum(bool(index.find(cell)) for cell in {row[column] for row in rows} if cell)
        # Row numbers and ages match images named 1.jpg, 2.jpg and so on, by chance.
        named = _IMAGE_COLUMN.fullmatch(heading) and heading != "id"
        return bool(matched and named), 2 * matched + (bool(matched) and bool(heading))

    merits = [merit(column) for column in range(len(rows[0]))]
    return merits.index(max(merits)) if max(merits)[1] else None


def _has_header(rows: list[list[str]], key: int, index: NameIndex) -> bool:
    first = rows[0][key]
    if _IMAGE_COLUMN.fullmatch(snake(first)):
        return True
    shapes = {re.sub(r"\d+", "0", row[key].lower()) for row in rows[1:200]}
    return not (index.find(first) or re.sub(r"\d+", "0", first.lower()) in shapes)


def _without_titles(rows: list[list[str]], key: int) -> list[list[str]]:
    """A title of several cells passes for a header, until the true one shows below it."""
    headings = [n for n, row in enumerate(rows[:20]) if _IMAGE_COLUMN.fullmatch(snake(row[key]))]
    return rows[headings[0] :] if headings else rows


def _names_parts(cells: list[str]) -> bool:
    """An odd cell must not cost the user their whole split."""
    return 2 * sum(bool(split_in(cell)) for cell in cells) >= sum(map(present, cells))


class _Reader:
    def __init__(self, index: NameIndex, chosen: str | None, optional: bool) -> None:
        self.index, self.chosen, self.optional = index, chosen, optional
        self.found = SheetFacts()
        self.columns_seen: dict[str, None] = {}
        self.named_parts: dict[str, list[int]] = defaultdict(list)
        self.disputed: dict[int, set[str]] = {}

    def read(self, sheet: str, rows: list[list[str]]) -> bool:
        """Whether any column names an image."""
        key = _image_column(rows, self.index)
        if key is None:
            return False
        rows = _without_titles(rows, key)
        headed = _has_header(rows, key, self.index)
        names = column_names(rows[0] if headed else [""] * len(rows[0]))
        rows = [row for row in rows[headed:] if row[key] and not (headed and row == rows[0])]
        columns = {name: [row[n] for row in rows] for n, name in enumerate(names)}
        cells = columns.pop(names[key])
        roles = {}
        for role, pattern in _ROLES.items():
            for name in [name for name in columns if pattern.fullmatch(snake(name))]:
                fits = role != "split" or _names_parts(columns[name])
                if fits and role not in roles and snake(name) != snake(self.chosen or ""):
                    roles[role] = columns.pop(name)
        self.columns_seen.update(dict.fromkeys(columns))
        try:
            labels = find_labels(sheet, columns, self.chosen, self.optional)
        except AmbiguousLabels as question:
            question.preview = {names[key]: cells[:6], **question.preview}
            raise
        values: Sequence[str | None] = labels.values if labels else [None] * len(rows)
        if labels:
            self.found.label_columns[sheet] = labels.columns
            columns = {n: column for n, column in columns.items() if n not in labels.columns}
            if not headed and {*values} <= {"0", "1"} and isic_number(cells[0]) is not None:
                values = ["malignant" if v == "1" else "benign" for v in values]  # ISIC 2016

        folder, stem, _ = split_name(sheet)
        part = split_in(stem)
        for row, cell in enumerate(cells):
            own_part = split_in(roles["split"][row]) if "split" in roles else None
            near = f"{folder}/{own_part or part or ''}/{values[row] or ''}"
            matches = self.index.find(cell, near)
            if not matches:
                self.found.without_image.append(cell)
            elif doubt := self.index.ambiguity(matches):
                self.found.skipped.append(Skipped(f"{sheet}: {cell}", doubt))
                continue
            elif labels and row in labels.unclear:
                reason = "Its label was left out, as the row does not tick exactly one class."
                self.found.skipped.append(Skipped(f"{sheet}: {cell}", reason))
            if matches and "split" in roles and not own_part and present(roles["split"][row]):
                reason = f"Its split, {roles['split'][row]}, names no part, so it counts as blank."
                self.found.skipped.append(Skipped(f"{sheet}: {cell}", reason))
            for match in matches:
                facts = self.found.facts[match]
                self._label(match, values[row])
                facts.split = own_part or facts.split
                for role in "lesion_id", "patient_id":
                    if role in roles and roles[role][row].strip("-?") and present(roles[role][row]):
                        setattr(facts, role, roles[role][row])
                facts.metadata |= {n: column[row] for n, column in columns.items() if column[row]}
                if part:
                    self.named_parts[part].append(match)
        return True

    def _label(self, match: int, label: str | None) -> None:
        facts = self.found.facts[match]
        if label and facts.label and label.casefold() != facts.label.casefold():
            self.disputed.setdefault(match, {facts.label}).add(label)
        facts.label = facts.label or label


def read_sheets(
    sheets: Sequence[Entry],
    required: Sequence[Entry],
    index: NameIndex,
    chosen: str | None,
    optional: bool,
) -> SheetFacts:
    """A fault in a `required` sheet stops the import; any other sheet is skipped.

    Labels are `optional` where folders already give them.
    """
    reader = _Reader(index, chosen, optional)
    found = reader.found
    for entry in [*required, *sheets]:
        try:
            if not any([reader.read(entry.name, rows) for rows in read_tables(entry.read())]):  # noqa: C419
                raise UserError("None of the sheet's columns names one of the images.")
        except AmbiguousLabels:
            raise
        except UserError as error:
            if entry in required:
                raise UserError(f"{entry.name}: {error}") from error
            found.skipped.append(Skipped(entry.name, str(error)))
        if required and entry is required[-1] and found.label_columns:
            reader.chosen = NO_LABELS  # sheets that merely lie there do not contest the user's own
    if chosen and chosen.lower() != NO_LABELS and not found.label_columns:
        there = f"There are: {', '.join(reader.columns_seen)}." * bool(reader.columns_seen)
        raise UserError(f"No label sheet has a column named {chosen!r}. {there}".strip())
    for match, labels in reader.disputed.items():
        found.facts[match].label = None
        reason = f"Its label was left out, as the sheets give {' and '.join(sorted(labels))}."
        found.skipped.append(Skipped(index.names[match], reason))
    if len(reader.named_parts) > 1:  # train.csv beside test.csv
        for part, matches in sorted(reader.named_parts.items()):
            for match in matches:
                found.facts[match].split = found.facts[match].split or part
    return found
