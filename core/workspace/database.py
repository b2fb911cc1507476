"""The SQLite file: connections, transactions and the format version."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import UserError

MIGRATIONS = [Path(__file__).with_name(name) for name in ("schema.sql", "format-2.sql")]
"""Script n takes a workspace from format n to n + 1. A released script never changes."""
FORMAT = len(MIGRATIONS)


class Database:
    """Safe to share between threads: each gets its own connection."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._local = threading.local()
        if self._format() < FORMAT:
            self._migrate()

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            connection = sqlite3.connect(self._path, timeout=60, isolation_level=None)
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA foreign_keys = ON")
            self._local.connection = connection
        opened: sqlite3.Connection = self._local.connection
        return opened

    def execute(self, sql: str, values: Sequence[Any] = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def insert(self, table: str, **values: Any) -> int:
        """Adds one row and returns its id."""
        marks = ", ".join("?" * len(values))
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})"
        return int(self.execute(sql, list(values.values())).lastrowid or 0)

    @contextmanager
    def transaction(self, commit: bool = True) -> Iterator[None]:
        """All or nothing, holding the write lock throughout. An inner one joins the outer."""
        if self.connection.in_transaction:
            yield
            return
        with self.connection:
            self.execute("BEGIN IMMEDIATE")
            yield
            if not commit:
                self.connection.rollback()

    def _format(self) -> int:
        found = int(self.execute("PRAGMA user_version").fetchone()[0])
        if found > FORMAT:
            raise UserError(
                f"The workspace {self._path.parent} has format {found}, and this LesionLab reads "
                f"up to {FORMAT}. Upgrade LesionLab to open it."
            )
        return found

    def _migrate(self) -> None:
        self.execute("PRAGMA journal_mode = WAL")
        with self.transaction():
            for script in MIGRATIONS[self._format() :]:
                # executescript would commit, and let a second process migrate too.
                for statement in script.read_text(encoding="utf-8").split(";\n"):
                    self.execute(statement)
            self.execute(f"PRAGMA user_version = {FORMAT}")
