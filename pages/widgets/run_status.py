"""A run's state and controls, refreshed while it is active."""

from collections.abc import Callable
from datetime import timedelta

import streamlit as st

from core.workspace.runs import Run

from .context import open_workspace
from .text import plain

COLOURS = {"queued": "gray", "running": "blue", "finished": "green", "failed": "red"}


def _status(run: Run) -> None:
    runs = open_workspace().runs
    facts = [plain(run.facts["device"])] if "device" in run.facts else []
    if run.started:
        facts.insert(0, str(timedelta(seconds=round(run.seconds))))
    with st.container(horizontal=True, vertical_alignment="center"):
        badge = f":{COLOURS.get(run.state, 'orange')}-badge[{run.state.title()}]"
        st.markdown(f"{badge} &nbsp; " + " · ".join(facts), width="stretch")
        if run.active:
            st.button("Cancel", on_click=runs.end, args=(run.id, "cancelled"))
        elif run.resumable:
            st.button("Resume", on_click=runs.resume, args=(run.id,), type="primary")
    if run.active:
        stage = "Waiting in the queue" if run.state == "queued" else run.stage or "Starting"
        st.progress(min(run.share, 1.0), plain(stage))
    elif run.error:
        (st.error if run.state == "failed" else st.warning)(plain(run.error))


def live_run(run: Run, body: Callable[[Run], None]) -> None:
    """Shows the run's status and then `body`, again each second until the run ends."""

    @st.fragment(run_every=1 if run.active else None)
    def show() -> None:
        latest = open_workspace().runs.get(run.id) if run.active else run
        if latest.active != run.active:
            st.rerun()
        _status(latest)
        body(latest)

    show()
