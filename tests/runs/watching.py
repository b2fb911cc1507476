import time
from contextlib import suppress
from pathlib import Path


def eventually(condition, seconds=100):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def workers(workspace):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"core.runs.worker\0{workspace.folder}\0" in (process / "cmdline").read_text():
                found.append(int(process.name))
    return found
