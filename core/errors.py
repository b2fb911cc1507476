"""The errors that the product raises on purpose, and the words for those that it meets."""

import errno
import sqlite3

DISK_FULL = "The disk is full. Nothing that was saved is lost. Free some space and try again."


class UserError(Exception):
    """A problem that the user can fix. Its message is one line that names the cause."""


class FreshStart(Exception):
    """A run has saved its place, and asks to go on in a new process."""


STORAGE_ERRORS = OSError, sqlite3.OperationalError


def explain(error: BaseException) -> str:
    """One line for the user."""
    full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    if full or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
        return DISK_FULL
    if isinstance(error, STORAGE_ERRORS):
        return f"A file could not be read or written: {error}"
    if isinstance(error, UserError):
        return str(error)
    return f"{type(error).__name__}: {error}".strip().splitlines()[0]
