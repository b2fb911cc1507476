"""The workspace that this server process serves, and what happens when a page fails."""

import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

import streamlit as st

from core.errors import UserError
from core.runs.supervisor import supervising
from core.workspace import Workspace

from .text import plain


@cache
def open_workspace() -> Workspace:
    return Workspace()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    with supervising(open_workspace()):
        yield


def show_error(error: Exception) -> bool:
    """A page may simply let a `UserError` rise. No error shows a traceback."""
    if isinstance(error, UserError):
        st.error(plain(str(error)))
    elif isinstance(error, OSError | sqlite3.OperationalError):
        st.error(plain(f"A file could not be read or written: {error}"))
    else:
        st.error("Something went wrong. Saved work is safe; the terminal has the details.")
    return True
