"""Arrays that live on disk, so that memory does not grow with a dataset."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from .arrays import Array


def spool(rows: Iterable[Array], folder: Path) -> Array:
    """One or more rows of one shape, memory-mapped from a file that goes when the process does."""
    with tempfile.TemporaryFile(dir=folder) as file:
        for row in rows:
            file.write(row.tobytes())
        file.flush()
        return np.asarray(np.memmap(file, row.dtype, "r")).reshape(-1, *row.shape)
