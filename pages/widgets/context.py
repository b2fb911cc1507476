"""Whose workspace a page or a request works on."""

from functools import cache
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.access import Access
from core.errors import STORAGE_ERRORS, UnknownModel, UserError, explain
from core.workflows.room import Room, Visitor
from core.workspace import Workspace

from .gate import request_cookies, visitor_key

ACCESS = Access.from_environment()


@cache
def owners_workspace() -> Workspace:
    """A visitor's page may show only the parts of it that `shelf` offers."""
    return Workspace()


@cache
def room() -> Room:
    return Room(owners_workspace().folder / "visitors" / ACCESS.cookie("visitor"))


def visitor() -> Visitor | None:
    """None for the owner. In a demo, whoever does not show the secret is a visitor."""
    if ACCESS.mode != "demo":
        return None
    in_page = get_script_run_ctx(suppress_warning=True)
    cookies = st.context.cookies if in_page else request_cookies.get()
    if ACCESS.admits(cookies.get(ACCESS.cookie("owner"))):
        return None
    if (key := visitor_key(ACCESS, cookies)) is None:
        raise UserError("This demo needs a cookie, to keep your images apart from other people's.")
    return room().admit(key)


def open_workspace() -> Workspace:
    return guest.workspace if (guest := visitor()) else owners_workspace()


@cache
def track_media() -> None:
    """Streamlit serves a picture to anyone who has its address. The gate needs to know whose."""
    manager = Runtime.instance().media_file_mgr
    add = manager.add

    def add_for_visitor(*arguments: Any, **options: Any) -> str:
        address = add(*arguments, **options)
        if (guest := visitor()) is not None and address not in guest.shown:
            guest.shown.append(address)
        return address

    manager.add = add_for_visitor  # type: ignore[method-assign]


def describe(error: Exception) -> str:
    """What to tell whoever is asking. A visitor learns no path or name of the owner's."""
    if isinstance(error, UnknownModel) and visitor():
        return "That model is no longer on show."
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, STORAGE_ERRORS) and visitor() is None:
        return explain(error)
    return "Something went wrong. Saved work is safe; the terminal has the details."
