"""Models trained in this workspace."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from .database import Database
from .files import Files

Task: TypeAlias = Literal["segmenter", "classifier"]


@dataclass(frozen=True)
class StoredModel:
    name: str
    task: Task
    path: Path
    run_id: int | None
    in_use: bool


class Models:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def save(self, name: str, task: Task, data: bytes, run_id: int | None = None) -> None:
        """Stores a model file. A run has one model, its best so far, which a later one replaces."""
        digest = self._files.add(data)
        with self._database.transaction():
            replaced = [m.path for m in self.all() if run_id is not None and m.run_id == run_id]
            self._database.execute(
                "INSERT INTO models (name, task, file, run_id, created) VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT (run_id) DO UPDATE SET file = excluded.file",
                (name, task, digest, run_id, time.time()),
            )
        for path in set(replaced) - {model.path for model in self.all()}:
            path.unlink(missing_ok=True)

    def all(self, task: Task | None = None) -> list[StoredModel]:
        """Newest first."""
        return [
            StoredModel(
                row["name"],
                row["task"],
                self._files.path(row["file"]),
                row["run_id"],
                bool(row["in_use"]),
            )
            for row in self._database.execute("SELECT * FROM models ORDER BY id DESC")
            if task in (None, row["task"])
        ]

    def use(self, task: Task, name: str | None) -> None:
        """Makes a model its task's default. None goes back to the shipped one."""
        self._database.execute("UPDATE models SET in_use = name IS ? WHERE task = ?", (name, task))
