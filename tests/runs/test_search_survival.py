import os
import signal

import pytest

from core.classification.trials import result_of
from core.errors import FreshStart
from core.progress import silent
from core.runs import supervisor
from core.search.study import run_study
from core.workflows import search
from core.workflows.search_request import Request, launch
from tests.colour_classifier import add_tinted
from tests.runs.watching import eventually, workers

SMALL = {"backbone": "mobilenetv3-small", "size": 32, "set": {"epochs": "4"}}


def kill_during_a_trial(workspace, finished):
    """Gives the trials recorded by then."""
    eventually(lambda: len(workspace.runs.steps(1)) >= finished)
    (worker,) = workers(workspace)

    def killed():
        # The lock holds the worker in its trial. SIGSTOP could catch it mid-commit and bar readers.
        with workspace.transaction():
            done = workspace.runs.steps(1)
            if workspace.runs.get(1).facts["training"] == len(done) + 1:
                os.kill(worker, signal.SIGKILL)
                return done
        return None

    return eventually(killed)


def test_a_search_is_killed_twice_and_proposes_what_an_unbroken_one_would(workspace, monkeypatch):
    request, kills = Request.of(trials=40, optimizer="hho", **SMALL), []
    launch(workspace, add_tinted(workspace, 30), request)
    monkeypatch.setattr(supervisor, "_kills_for_memory", lambda: len(kills))
    with supervisor.supervising(workspace):
        before = kill_during_a_trial(workspace, 17)
        eventually(lambda: workspace.runs.get(1).state == "interrupted")
        assert workspace.runs.steps(1) == before and not workers(workspace)

        workspace.runs.resume(1)
        eventually(lambda: workers(workspace))
        kills.append("as the kernel does when memory runs out")
        done = kill_during_a_trial(workspace, 25)
        assert supervisor.wait_for(workspace, 1, silent).state == "finished"
    trials = workspace.runs.steps(1)
    failures = {trial["trial"]: trial["error"] for trial in trials if "error" in trial}
    assert failures == {len(done) + 1: "It ran out of memory."}

    answers, unbroken = map(result_of, trials), []
    run_study(request.ranges, "hho", 40, 0, lambda batch: unbroken.extend(batch) or [next(answers)])
    assert unbroken == [trial["settings"] for trial in trials]


def test_a_worker_that_has_grown_asks_for_a_fresh_start_between_trials(workspace):
    class Growing:
        width = 1

        def __call__(self, orders, progress):
            return [(o.failed("none") | {"memory": 1000 + 100 * o.number}, None) for o in orders]

    run = launch(workspace, add_tinted(workspace, 30), Request.of(trials=40, **SMALL))
    with pytest.raises(FreshStart):
        search.carry_out(workspace, run, lambda task, folder: Growing())
    assert workspace.runs.steps(1)[-1]["memory"] == 2000


def test_the_supervisor_grants_a_fresh_start(workspace, monkeypatch):
    statuses = [0, supervisor.WANTS_FRESH_START]

    def work(workspace, run_id, stop):
        if statuses[-1] == 0:
            workspace.runs.end(run_id, "finished")
        return statuses.pop()

    monkeypatch.setattr(supervisor, "_work", work)
    run = workspace.runs.submit("search", "x", workspace.datasets.ensure("x").id, {})
    assert supervisor.wait_for(workspace, run.id, silent).state == "finished" and not statuses
