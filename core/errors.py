"""The errors that the product raises on purpose, and the words for those that it meets."""

import errno
import sqlite3

DISK_FULL = "The disk is full. Nothing that was saved is lost. Free some space and try again."
READ_ONLY = "The folder is read-only, so nothing was changed. Copy it to where you can write."


class UserError(Exception):
    """A problem that the user can fix. Its message is one line that names the cause."""


class UnknownModel(UserError):
    """Its message lists the workspace's models."""


class FreshStart(Exception):
    """A run has saved its place, and asks to go on in a new process."""


STORAGE_ERRORS = OSError, sqlite3.DatabaseError


def explain(error: BaseException) -> str:
    """One line for the user."""
    full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the higher bits only add detail
    if full or code == sqlite3.SQLITE_FULL:
        return DISK_FULL
    if code == sqlite3.SQLITE_READONLY:
        return READ_ONLY
    if isinstance(error, STORAGE_ERRORS):
        return f"A file could not be read or written: {error}"
    if isinstance(error, UserError):
        return str(error)
    return f"{type(error).__name__}: {error}".strip().splitlines()[0]
