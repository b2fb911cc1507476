"""Models trained in this workspace, or imported into it."""

import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..errors import UserError
from .database import Database
from .datasets import valid_name
from .files import Files, free_unused

type Task = Literal["segmenter", "classifier"]
SHIPPED: dict[Task, str] = {"classifier": "classifier", "segmenter": "unet"}
"""The names that the shipped models take."""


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

    def _store(self, name: str, task: Task, data: bytes, run_id: int | None) -> None:
        self._database.execute(
            "INSERT INTO models (name, task, file, run_id, created) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (run_id) DO UPDATE SET file = excluded.file",
            (name, task, self._files.add(data), run_id, time.time()),
        )

    def save(self, run_id: int, task: Task, data: bytes) -> str:
        """A run has one model, its best so far, which a later one replaces. Gives its name."""
        with self._database.transaction():
            earlier = self.of_run(run_id)
            name = earlier.name if earlier else f"{task}-{run_id}"
            self._store(name, task, data, run_id)
        if earlier:
            free_unused(self._database, self._files, {earlier.path.name})
        return name

    def add(self, name: str, task: Task, data: bytes) -> None:
        with self._database.transaction():
            self._store(self._free(name), task, data, None)

    def _free(self, name: str, run_id: int | None = None) -> str:
        name = valid_name(name, "model")
        if name in [*SHIPPED.values(), *(model.name for model in self.all())]:
            raise UserError(f"There is already a model named {name!r}.")
        numbered = re.fullmatch(r"(?:classifier|segmenter)-([0-9]+)", name)
        if numbered and int(numbered[1]) != run_id:
            raise UserError(
                f"The name {name} is kept for run {numbered[1]}'s model. Choose another."
            )
        return name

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

    def of_run(self, run_id: int) -> StoredModel | None:
        return next((model for model in self.all() if model.run_id == run_id), None)

    def _changeable(self, name: str) -> StoredModel:
        if name in SHIPPED.values():
            raise UserError("A shipped model cannot be renamed or deleted.")
        model = next((model for model in self.all() if model.name == name), None)
        if model is None:
            raise UserError(f"No model is named {name!r}.")
        sql = (
            "SELECT id FROM runs WHERE state IN ('queued', 'running') AND (id = ? "
            "OR ? IN (json_extract(settings, '$.model'), json_extract(settings, '$.previous')))"
        )
        if busy := self._database.execute(sql, (model.run_id, name)).fetchone():
            raise UserError(f"Run {busy[0]} is using {name}. Let it finish, or cancel it.")
        return model

    def rename(self, name: str, new_name: str) -> None:
        with self._database.transaction():
            free = self._free(new_name, self._changeable(name).run_id)
            self._database.execute("UPDATE models SET name = ? WHERE name = ?", (free, name))
            for key in "$.model", "$.previous":  # so that a stopped run can still resume
                self._database.execute(
                    "UPDATE runs SET settings = json_set(settings, ?1, ?2) "
                    "WHERE json_extract(settings, ?1) = ?3",
                    (key, free, name),
                )

    def delete(self, name: str) -> None:
        with self._database.transaction():
            model = self._changeable(name)
            self._database.execute("DELETE FROM models WHERE name = ?", (name,))
        free_unused(self._database, self._files, {model.path.name})

    def use(self, task: Task, name: str | None) -> None:
        """Makes a model its task's default. Any other name goes back to the shipped one."""
        self._database.execute("UPDATE models SET in_use = name IS ? WHERE task = ?", (name, task))
