"""The process that carries out one run: `python -m core.runs.worker WORKSPACE RUN`."""

import os
import sys
import threading
import traceback
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from ..errors import FreshStart, explain
from ..workspace import Workspace
from ..workspace.runs import Run
from .supervisor import STOPPED, WANTS_FRESH_START

JOBS = {
    "search": "search",
    "classifier": "classifier_training",
    "propose": "proposing",
    "segmenter": "segmenter_training",
    "clicks": "click_training",
}
"""A run's kind, and the module of `workflows` whose `carry_out(workspace, run)` does it."""


def _exit_with_supervisor(workspace: Workspace, run_id: int) -> None:
    os.read(sys.stdin.fileno(), 1)
    try:
        workspace.runs.end(run_id, "interrupted", STOPPED)
    finally:
        os._exit(1)


def _carry_out(workspace: Workspace, run: Run) -> None:
    if run.kind in ("search", "classifier"):  # their operations each fill the cores already
        os.environ.setdefault("TF_NUM_INTEROP_THREADS", "1")
    job = import_module(f"..workflows.{JOBS[run.kind]}", __package__)
    if address := run.settings.get("ray"):
        from .cluster import Cluster

        job.carry_out(workspace, run, partial(Cluster, address))
    else:
        job.carry_out(workspace, run)


def work(workspace: Workspace, run_id: int) -> int:
    """Gives the process's exit status."""
    try:
        _carry_out(workspace, workspace.runs.get(run_id))
    except FreshStart:
        return WANTS_FRESH_START
    except Exception as error:
        with suppress(OSError):  # the log is on the disk that may be full
            traceback.print_exc()
        traceback.clear_frames(error.__traceback__)  # frees the run's temporary files
        workspace.runs.end(run_id, "failed", explain(error))
    else:
        workspace.runs.report(run_id, 1, "Done")
        workspace.runs.end(run_id, "finished")
    return 0


def step_back() -> None:
    """Pages and the editor come first, for the processor and for memory."""
    if sys.platform != "win32":
        os.nice(10)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("500")


if __name__ == "__main__":
    # TensorFlow leaves this off on AVX2 processors, where it trains 1.5 times faster.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    step_back()
    job = Workspace(Path(sys.argv[1])), int(sys.argv[2])
    threading.Thread(target=_exit_with_supervisor, args=job, daemon=True).start()
    sys.exit(work(*job))
