"""The record of background runs, through which workers, pages and commands see each other."""

import json
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..errors import UserError
from .database import Database

type State = Literal["queued", "running", "finished", "failed", "cancelled", "interrupted"]


@dataclass(frozen=True)
class Run:
    id: int
    kind: str
    title: str
    dataset_id: int | None
    settings: dict[str, Any]
    state: State
    share: float
    stage: str
    facts: dict[str, Any]
    error: str | None
    created: float
    started: float | None
    ended: float | None

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def seconds(self) -> float:
        """That it has run for, over all its stretches."""
        latest = (self.ended or time.time()) - self.started if self.started else 0
        return self.facts.get("earlier_seconds", 0) + latest

    @property
    def resumable(self) -> bool:
        return not self.active and self.state != "finished"


def _run(row: sqlite3.Row) -> Run:
    return Run(**{**row, **{key: json.loads(row[key]) for key in ("settings", "facts")}})


class Runs:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder

    def submit(self, kind: str, title: str, dataset_id: int, settings: Mapping[str, Any]) -> Run:
        """Queues a run. One that is already queued or running is returned, not doubled."""
        text = json.dumps(settings, sort_keys=True)
        with self._database.transaction():
            for run in self.active():
                if (run.kind, run.dataset_id, run.settings) == (kind, dataset_id, json.loads(text)):
                    return run
            values = {"kind": kind, "title": title, "dataset_id": dataset_id, "settings": text}
            return self.get(self._database.insert("runs", **values, created=time.time()))

    def get(self, run_id: int) -> Run:
        row = self._database.execute("SELECT * FROM runs WHERE id = ?", (run_id,)).fetchone()
        if row is None:
            raise UserError(f"There is no run {run_id}.")
        return _run(row)

    def all(self) -> list[Run]:
        """Newest first."""
        return [_run(row) for row in self._database.execute("SELECT * FROM runs ORDER BY id DESC")]

    def active(self) -> list[Run]:
        """Queued and running, oldest first."""
        sql = "SELECT * FROM runs WHERE state IN ('queued', 'running') ORDER BY id"
        return [_run(row) for row in self._database.execute(sql)]

    def folder(self, run_id: int) -> Path:
        """For the run's log and checkpoints."""
        folder = self._folder / str(run_id)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def log_path(self, run_id: int) -> Path:
        return self.folder(run_id) / "log.txt"

    def log(self, run_id: int) -> str:
        """The end of what the run's workers printed."""
        path = self.log_path(run_id)
        return path.read_text("utf-8", "replace")[-20_000:] if path.exists() else ""

    def start(self, run_id: int) -> bool:
        """False if the run has left the queue meanwhile."""
        sql = "UPDATE runs SET state = 'running', started = ? WHERE id = ? AND state = 'queued'"
        return self._database.execute(sql, (time.time(), run_id)).rowcount == 1

    def end(self, run_id: int, state: State, error: str | None = None) -> None:
        """Does nothing to a run that has already ended, so the first cause stands."""
        self._database.execute(
            "UPDATE runs SET state = ?, error = ?, ended = ? "
            "WHERE id = ? AND state IN ('queued', 'running')",
            (state, error, time.time(), run_id),
        )

    def cancel(self, run_id: int) -> None:
        if not (run := self.get(run_id)).active:
            raise UserError(f"Run {run_id} is {run.state}, so there is nothing to cancel.")
        self.end(run_id, "cancelled")

    def resume(self, run_id: int) -> None:
        if not (run := self.get(run_id)).resumable:
            raise UserError(f"Run {run_id} is {run.state}, so there is nothing to resume.")
        self.note(run_id, earlier_seconds=run.seconds)
        # Clearing `started` tells the supervisor that a worker still alive is not this attempt's.
        self._database.execute(
            "UPDATE runs SET state = 'queued', error = NULL, started = NULL, ended = NULL "
            "WHERE id = ?",
            (run_id,),
        )

    def report(self, run_id: int, share: float, stage: str) -> None:
        sql = "UPDATE runs SET share = ?, stage = ? WHERE id = ?"
        self._database.execute(sql, (share, stage, run_id))

    def note(self, run_id: int, **facts: Any) -> None:
        """Adds to the run's `facts`, replacing those of the same names."""
        with self._database.transaction():
            merged = json.dumps(self.get(run_id).facts | facts)
            self._database.execute("UPDATE runs SET facts = ? WHERE id = ?", (merged, run_id))

    def add_step(self, run_id: int, number: int, record: Mapping[str, Any]) -> None:
        sql = "INSERT OR REPLACE INTO run_steps VALUES (?, ?, ?)"
        self._database.execute(sql, (run_id, number, json.dumps(record)))

    def steps(self, run_id: int) -> list[dict[str, Any]]:
        sql = "SELECT record FROM run_steps WHERE run_id = ? ORDER BY number"
        return [json.loads(row[0]) for row in self._database.execute(sql, (run_id,))]
