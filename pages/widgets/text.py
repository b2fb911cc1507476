"""Words that several pages show, and the guard that keeps users' words from becoming markup."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import streamlit as st

from core.progress import Progress

JACCARD = "Two masks' shared area over their joint area: 0 if they are apart, 1 if identical."
DICE = "Two masks' shared area over their mean area. It is never below Jaccard."


def plain(text: object) -> str:
    """For any Streamlit argument that reads Markdown: labels, captions, messages, headings."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Emoji codes, icons and bare addresses are found after unescaping; a word joiner parts them.
    return re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped)


def research_notice() -> None:
    st.caption("For research and teaching, not diagnosis.")


def empty_state(message: str, page: str, action: str) -> NoReturn:
    """Says what is missing, links to the page that supplies it, and ends this page."""
    with st.container(border=True, horizontal_alignment="center"):
        st.space()
        st.markdown(message, text_alignment="center")
        if st.button(action, type="primary"):
            st.switch_page(f"pages/{page}.py")
        st.space()
    st.stop()


@contextmanager
def progress_bar(stage: str) -> Iterator[Progress]:
    bar = st.progress(0.0, stage)

    def show(share: float, stage: str) -> None:
        bar.progress(min(share, 1.0), plain(stage))

    try:
        yield show
    finally:
        bar.empty()


def counted(number: int, noun: str = "image") -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def readable(name: str) -> str:
    """A column's or a setting's."""
    return name.replace("_", " ").capitalize()
