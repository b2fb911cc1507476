"""Work on many images, spread over the cores. Decoders and hashes run outside Python's lock."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from .progress import Progress


def cores() -> int:
    return os.process_cpu_count() or 1


THREADS = min(8, cores())
_SECONDS = 0.3


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int = THREADS
) -> Iterator[Result]:
    """Results in order, with only a few items in hand at once."""
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= 4 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def in_batches[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int = THREADS
) -> Iterator[list[Result]]:
    """The results of `in_parallel`, handed over a few times a second."""
    batch: list[Result] = []
    due = time.monotonic() + _SECONDS
    for result in in_parallel(work, items, threads):
        batch.append(result)
        if time.monotonic() > due:
            yield batch
            batch, due = [], time.monotonic() + _SECONDS
    if batch:
        yield batch


def with_progress[Item, Result](
    work: Callable[[Item], Result], images: Sequence[Item], progress: Progress, doing: str
) -> Iterator[Result]:
    """The results of `in_parallel`, counted as they are taken."""
    due = 0.0
    for done, result in enumerate(in_parallel(work, images), 1):
        if time.monotonic() > due or done == len(images):
            progress(done / len(images), f"{doing} image {done:,} of {len(images):,}")
            due = time.monotonic() + _SECONDS
        yield result
