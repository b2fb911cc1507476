"""Stored files, named by their content, so that none is ever overwritten or kept twice."""

import hashlib
import uuid
from pathlib import Path

from .database import Database


def write_atomically(path: Path, data: bytes) -> None:
    """Readers see the old file or the whole new one, even if this process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


class Files:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / digest

    def add(self, data: bytes) -> str:
        """Stores `data` and returns its SHA-256."""
        digest = hashlib.sha256(data).hexdigest()
        if not self.path(digest).exists():
            write_atomically(self.path(digest), data)
        return digest


def free_unused(database: Database, files: Files, digests: set[str]) -> None:
    """Removes those of the files that no record names. Call it once their records are gone."""
    with database.transaction():  # so that no import takes up a file between check and removal
        sql = "SELECT file, preview FROM images UNION ALL SELECT file, file FROM models"
        for digest in digests.difference(file for row in database.execute(sql) for file in row):
            files.path(digest).unlink(missing_ok=True)
