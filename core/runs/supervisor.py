"""Starts queued runs, one at a time, each in its own worker process."""

import logging
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import DISK_FULL, UserError, explain
from ..paths import ROOT
from ..progress import Progress
from ..workspace import Workspace
from ..workspace.runs import Run

POLL_SECONDS = 0.2
WANTS_FRESH_START = 75
"""A worker's exit status."""
STOPPED = "The app or command was stopped."


@contextmanager
def _sole_supervisor(workspace: Workspace, cause: str = STOPPED) -> Iterator[None]:
    """Raises `Timeout` if another process supervises. A dead one's runs become interrupted."""
    with FileLock(workspace.folder / "supervisor.lock", timeout=0):
        for run in workspace.runs.active():
            if run.state == "running":
                workspace.runs.end(run.id, "interrupted", cause)
        yield


def recover(workspace: Workspace) -> None:
    """Marks runs that a crash left as running, for a reader that supervises nothing."""
    with suppress(Timeout), _sole_supervisor(workspace):
        pass


def _kills_for_memory() -> int:
    """How many processes Linux has killed for want of memory."""
    with suppress(OSError, KeyError):
        return int(dict(map(str.split, Path("/proc/vmstat").read_text().splitlines()))["oom_kill"])
    return 0


def _work(workspace: Workspace, run_id: int, stop: threading.Event) -> int:
    """One worker, until it exits or is no longer wanted. Gives its exit status."""
    command = [sys.executable, "-m", "core.runs.worker", str(workspace.folder), str(run_id)]
    with (
        workspace.runs.log_path(run_id).open("ab") as log,
        # The worker exits when its stdin closes, which it does however this process dies.
        subprocess.Popen(
            command, cwd=ROOT, stdin=subprocess.PIPE, stdout=log, stderr=log, process_group=0
        ) as worker,
    ):
        try:
            while worker.poll() is None and not stop.wait(POLL_SECONDS):
                if workspace.runs.get(run_id).state != "running":
                    break
        finally:  # leaving the block waits for the worker, which may be stuck
            worker.kill()
    return worker.returncode


def _carry_out(workspace: Workspace, run_id: int, stop: threading.Event) -> None:
    runs = workspace.runs
    if not runs.start(run_id):
        return
    while runs.get(run_id).state == "running":
        kills = _kills_for_memory()
        status = _work(workspace, run_id, stop)
        run, starved = runs.get(run_id), _kills_for_memory() > kills
        if run.state != "running":
            return
        if stop.is_set():
            runs.end(run_id, "interrupted", STOPPED)
        elif starved and run.facts.get("training"):  # that trial fails alone
            runs.note(run_id, out_of_memory=run.facts["training"], training=None)
        elif status != WANTS_FRESH_START:
            killed = "The worker ran out of memory." if starved else "The worker was killed."
            runs.end(run_id, "interrupted", DISK_FULL if workspace.disk_is_full() else killed)


def _supervise(workspace: Workspace, stop: threading.Event, last: int | None) -> None:
    cause = STOPPED
    while not stop.is_set():
        try:
            with _sole_supervisor(workspace, cause):
                while not stop.is_set():
                    queue = [r for r in workspace.runs.active() if last is None or r.id <= last]
                    if queue:
                        _carry_out(workspace, queue[0].id, stop)
                    else:
                        stop.wait(POLL_SECONDS)
        except Timeout:
            cause = STOPPED
            stop.wait(POLL_SECONDS)
        except (OSError, sqlite3.Error) as error:
            cause = explain(error)
            logging.getLogger(__name__).exception("Could not supervise runs; trying again")
            stop.wait(5)


@contextmanager
def supervising(workspace: Workspace, last: int | None = None) -> Iterator[None]:
    """Works through the queue, up to run `last`, on a thread, whenever no other process does."""
    stop = threading.Event()
    thread = threading.Thread(target=_supervise, args=(workspace, stop, last), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def wait_for(workspace: Workspace, run_id: int, progress: Progress) -> Run:
    """Blocks until the run ends. Ctrl-C leaves it interrupted, ready to resume."""
    with supervising(workspace, last=run_id):
        try:
            while (run := workspace.runs.get(run_id)).active:
                if workspace.disk_is_full():  # the run may be unable to record its own end
                    raise UserError(DISK_FULL)
                waiting = run.state == "queued"
                progress(run.share, "Waiting in the queue" if waiting else run.stage or "Starting")
                time.sleep(POLL_SECONDS)
        except KeyboardInterrupt:
            workspace.runs.end(run_id, "interrupted", "Ctrl-C was pressed.")
    return workspace.runs.get(run_id)
