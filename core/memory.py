"""Keeping pixels in memory, and handing memory back to the system."""

import ctypes
import gc
import platform
from collections.abc import Callable
from functools import lru_cache

_forgetters: list[Callable[[], None]] = []


def pixel_cache[**Arguments, Result](
    size: int,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """An `lru_cache` of users' pictures, which `forget_pixels` empties."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        cached = lru_cache(size)(function)
        _forgetters.append(cached.cache_clear)
        return cached  # type: ignore[return-value]

    return decorate


def forget_pixels() -> None:
    for forget in _forgetters:
        forget()


def release_memory() -> None:
    """Graphs and sessions hold cycles, and the GNU C library keeps what Python has freed."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
