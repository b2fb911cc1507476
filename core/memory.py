"""Handing memory back to the system."""

import ctypes
import gc
import platform


def release_memory() -> None:
    """Graphs and sessions hold cycles, and the GNU C library keeps what Python has freed."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
