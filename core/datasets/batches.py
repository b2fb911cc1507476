"""Work on many images, spread over the cores. Decoders and hashes run outside Python's lock."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = min(8, os.cpu_count() or 1)
_SECONDS = 0.3


def in_batches(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int = THREADS
) -> Iterator[list[Result]]:
    """Results in order, a few times a second, with only a few items in hand at once."""
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    batch: list[Result] = []
    due = time.monotonic() + _SECONDS
    source = iter(items)
    try:
        while True:
            for item in source:
                pending.append(pool.submit(work, item))
                if len(pending) >= 4 * threads:
                    break
            if not pending:
                return
            batch.append(pending.popleft().result())
            if time.monotonic() > due or not pending:
                yield batch
                batch, due = [], time.monotonic() + _SECONDS
    finally:
        pool.shutdown(cancel_futures=True)
