"""Every background run, live."""

import streamlit as st

from pages.widgets.context import open_workspace
from pages.widgets.proposals import proposal_run
from pages.widgets.run_status import live_run
from pages.widgets.search_run import search_run
from pages.widgets.segmenter_run import learning_curves, segmenter_run
from pages.widgets.selection import url_picker
from pages.widgets.text import empty_state

BODIES = {
    "search": search_run,
    "propose": proposal_run,
    "segmenter": segmenter_run,
    "clicks": learning_curves,
}

workspace = open_workspace()
heading, picker = st.columns([5, 7], vertical_alignment="bottom")
heading.title("Runs")
runs = {str(run.id): run for run in workspace.runs.all()}
if not runs:
    empty_state("Nothing has run yet.", "train", "Launch a search or train a segmenter")

run = runs[url_picker(picker, "Run", {key: f"{key}. {run.title}" for key, run in runs.items()})]
live_run(run, BODIES[run.kind])
log = st.expander("Log", on_change="rerun")
if log.open:
    log.code(workspace.runs.log(run.id) or "Nothing was logged.", None, height=300)
