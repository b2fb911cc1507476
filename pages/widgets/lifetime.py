"""What runs beside the pages for as long as the server does."""

import gc
import logging
import os
import shutil
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from filelock import FileLock, Timeout

from core.memory import forget_pixels, release_memory
from core.runs.supervisor import supervising

from .context import ACCESS, owners_workspace, room

HEAD_START = 3
"""Seconds for the first page, before loading the models takes the processor."""


def _warm_up(stop: threading.Event) -> None:
    if stop.wait(HEAD_START):
        return
    try:
        from core.workflows.examining import warm_up

        warm_up(owners_workspace())
        gc.freeze()  # so that later collections pass over the libraries' millions of objects
    except Exception:
        logging.getLogger(__name__).exception("Could not warm the models up")


def _sweep(stop: threading.Event) -> None:
    while not stop.wait(30):
        if room().wipe() or 30 < room().quiet_seconds < 90:
            forget_pixels()
            release_memory()


@contextmanager
def _visitors_wiped(stop: threading.Event) -> Iterator[None]:
    """When they have left, when the demo ends, and after a demo that was killed."""
    rooms = owners_workspace().folder / "visitors"
    for lock in rooms.glob("*.lock"):
        with suppress(Timeout), FileLock(lock, timeout=0):
            shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
    if ACCESS.mode != "demo":
        yield
        return
    with FileLock(room().folder.with_suffix(".lock")):
        threading.Thread(target=_sweep, args=(stop,), daemon=True).start()
        try:
            yield
        finally:
            shutil.rmtree(room().folder, ignore_errors=True)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    stop = threading.Event()
    if os.environ.get("LESIONLAB_WARM_UP") != "0":
        threading.Thread(target=_warm_up, args=(stop,), daemon=True).start()
    with supervising(owners_workspace()), _visitors_wiped(stop):
        yield
    stop.set()
