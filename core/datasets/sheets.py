"""Tables as people and spreadsheets save them, and as spreadsheets can safely open them."""

import csv
import re
import warnings
from collections import Counter
from io import BytesIO, StringIO
from itertools import dropwhile, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import charset_normalizer

from ..errors import UserError

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_COLUMNS = 500
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(e[+-]?\d+)?")


def _cell(value: Any) -> str:
    text = "" if value is None else str(value).strip()
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def _workbook_tables(data: bytes) -> list[list[list[str]]]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
            tables = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state the wrong ones
                tables.append([list(map(_cell, row)) for row in sheet.iter_rows(values_only=True)])
            return tables
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise UserError("The sheet is not a readable XLSX workbook.") from error


def _text_rows(data: bytes) -> list[list[str]]:
    decoded = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0, language_threshold=1.0
    ).best()
    if decoded is None:
        raise UserError("The sheet is not text. Save it as CSV UTF-8 or as XLSX.")
    text = str(decoded)

    def regularity(delimiter: str) -> tuple[int, int]:
        rows = islice(csv.reader(StringIO(text[:100_000], newline=""), delimiter=delimiter), 200)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    try:
        delimiter = max(",;\t|", key=regularity)
        if regularity(delimiter)[1] > MAX_COLUMNS:
            raise UserError(f"The sheet has over {MAX_COLUMNS} columns.")
        lines = StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")
        rows = [list(map(_cell, row)) for row in reader]
    except csv.Error as error:
        raise UserError(f"The sheet is not valid CSV ({error}).") from error
    if text.count('"') % 2 and rows and any("\n" in cell for cell in rows[-1]):
        raise UserError(f"A quotation mark in row {len(rows)} of the sheet is never closed.")
    return rows


def _trimmed(rows: list[list[str]]) -> list[list[str]]:
    """Without blank rows, blank columns, or titles and notes above the table."""
    rows = [row for row in rows if any(row)]
    rows = list(dropwhile(lambda row: row[0].startswith(("# ", "sep=")), rows))
    filled = [sum(map(bool, row)) for row in rows[:100]]
    enough = max(min(2, max(filled, default=0)), 0.6 * max(filled, default=0))
    rows = rows[next((index for index, count in enumerate(filled) if count >= enough), 0) :]
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    used = [column for column in range(width) if any(row[column] for row in rows)]
    return rows if len(used) == width else [[row[column] for column in used] for row in rows]


def read_tables(source: Path | bytes) -> list[list[list[str]]]:
    """The rows of a CSV file, or of each worksheet that has any, as stripped text."""
    data = source if isinstance(source, bytes) else source.read_bytes()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError("The sheet is in Excel's old format. Save it as XLSX or CSV.")
    tables = _workbook_tables(data) if data.startswith(b"PK\x03\x04") else [_text_rows(data)]
    if found := [rows for rows in map(_trimmed, tables) if rows]:
        return found
    raise UserError("The sheet is empty.")


def column_names(header: list[str]) -> list[str]:
    """In lower case, none blank and none repeated."""
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.lower().split()) or f"column {number}"
        names.append(f"{name} ({number})" if name in names else name)
    return names


def read_table(source: Path | bytes) -> DataFrame:
    """A sheet with a header. Every cell is text, and column names are in lower case."""
    import pandas as pd

    header, *rows = read_tables(source)[0]
    return pd.DataFrame(rows, columns=column_names(header), dtype=str)


def _guarded(value: Any) -> Any:
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return "'" + value if risky else value


def csv_bytes(table: DataFrame) -> bytes:
    """UTF-8 CSV in which no text is taken for a formula. Reading it back removes the guard."""
    guarded = table.astype(object).map(_guarded).rename(columns=_guarded)
    text: str = guarded.to_csv(index=False, lineterminator="\n")
    # Excel needs the mark to see UTF-8, and simple readers are better off without it.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
