import os
import signal
import sqlite3

import pytest

from core.progress import silent
from core.runs.supervisor import supervising, wait_for
from core.workflows import proposing
from tests.runs.watching import eventually, workers

IMAGES = 120


@pytest.fixture
def dataset(add_synthetic):
    return add_synthetic(IMAGES, masks=False, size=(64, 48))


def under_way(workspace):
    eventually(lambda: any(run.facts.get("last") for run in workspace.runs.all()))


@pytest.mark.parametrize(
    ("how", "state"),
    [
        ("cancel", "cancelled"),
        ("ctrl-c", "interrupted"),
        ("kill the command", "interrupted"),
        ("kill the worker", "interrupted"),
        ("kill both", "interrupted"),
    ],
)
def test_a_stopped_run_leaves_no_process_and_resumes(workspace, dataset, lesionlab, how, state):
    command = lesionlab.start("propose", dataset.name)
    under_way(workspace)
    (worker,) = workers(workspace)
    assert os.getpriority(os.PRIO_PROCESS, worker) > os.getpriority(os.PRIO_PROCESS, 0)
    os.kill(worker, signal.SIGSTOP)  # so that it cannot finish first
    if how == "ctrl-c":
        command.send_signal(signal.SIGINT)
    if how in ("kill the command", "kill both"):
        command.kill()
    os.kill(worker, signal.SIGKILL if how in ("kill the worker", "kill both") else signal.SIGCONT)
    if how == "cancel":
        workspace.runs.cancel(1)
        eventually(lambda: not workers(workspace), seconds=3)
    assert "Traceback" not in command.communicate()[1]
    eventually(lambda: not workers(workspace))
    assert [run["state"] for run in lesionlab("runs")["runs"]] == [state]

    assert lesionlab("runs", "resume", 1)["classes"][-1]["images"] == IMAGES
    versions = [len(workspace.masks.versions(i.id)) for i in workspace.images.of(dataset.id)]
    assert versions == [1] * IMAGES


def test_a_frozen_worker_is_killed_when_the_database_cannot_be_read(
    workspace, dataset, monkeypatch
):
    def unreadable(run_id):
        raise sqlite3.OperationalError("locking protocol")

    proposing.launch(workspace, dataset, "hmb-mas")
    with supervising(workspace):
        (worker,) = eventually(lambda: workers(workspace))
        os.kill(worker, signal.SIGSTOP)
        monkeypatch.setattr(workspace.runs, "get", unreadable)
        try:
            eventually(lambda: not workers(workspace), seconds=10)
        finally:  # so that a failure does not hang
            for survivor in workers(workspace):
                os.kill(survivor, signal.SIGKILL)
        monkeypatch.undo()
        assert "locking protocol" in eventually(lambda: workspace.runs.get(1).error)


def test_runs_take_turns_and_one_failure_stops_no_other(workspace, add_synthetic):
    dataset = add_synthetic(3)
    broken = workspace.runs.submit(
        "propose", "x", dataset.id, {"method": "x", "model": None, "rules": None}
    )
    good = proposing.launch(workspace, dataset, "hmb-mas")
    with supervising(workspace):  # two supervisors, as when a command runs beside the app
        good = wait_for(workspace, good.id, silent)
    broken = workspace.runs.get(broken.id)
    assert (broken.state, good.state) == ("failed", "finished")
    assert broken.error.startswith("No method is named 'x'")
    assert broken.ended <= good.started
