"""The process that carries out one run: `python -m core.runs.worker WORKSPACE RUN`."""

import os
import sys
import threading
import traceback
from importlib import import_module
from pathlib import Path

from ..errors import UserError
from ..workspace import Workspace

JOBS = {
    "search": "search",
    "propose": "proposing",
    "segmenter": "segmenter_training",
    "clicks": "click_training",
}
"""A run's kind, and the module of `workflows` whose `carry_out(workspace, run)` does it."""


def _exit_with_supervisor(workspace: Workspace, run_id: int) -> None:
    os.read(sys.stdin.fileno(), 1)
    try:
        workspace.runs.end(run_id, "interrupted", "The app or command was stopped.")
    finally:
        os._exit(1)


def work(workspace: Workspace, run_id: int) -> None:
    run = workspace.runs.get(run_id)
    try:
        import_module(f"..workflows.{JOBS[run.kind]}", __package__).carry_out(workspace, run)
    except Exception as error:
        traceback.print_exc()
        reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        workspace.runs.end(run_id, "failed", reason.strip().splitlines()[0])
    else:
        workspace.runs.report(run_id, 1, "Done")
        workspace.runs.end(run_id, "finished")


if __name__ == "__main__":
    # TensorFlow leaves this off on AVX2 processors, where it trains 1.5 times faster.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    if sys.platform != "win32":
        os.nice(10)  # pages and the editor come first
    job = Workspace(Path(sys.argv[1])), int(sys.argv[2])
    threading.Thread(target=_exit_with_supervisor, args=job, daemon=True).start()
    work(*job)
