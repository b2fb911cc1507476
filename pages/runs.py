"""Every background run, live."""

import streamlit as st

from core.workflows.recorded import RECORDED
from pages.widgets import shelf
from pages.widgets.context import open_workspace, visitor
from pages.widgets.proposals import proposal_run
from pages.widgets.recipe_run import recipe_run
from pages.widgets.run_status import live_run
from pages.widgets.search_run import recorded_run, search_run
from pages.widgets.segmenter_run import learning_curves, segmenter_run
from pages.widgets.selection import url_picker

BODIES = {
    "search": search_run,
    "classifier": recipe_run,
    "propose": proposal_run,
    "segmenter": segmenter_run,
    "clicks": learning_curves,
}

heading, picker = st.columns([5, 7], vertical_alignment="bottom")
heading.title("Runs")
runs = {str(run.id): run for run in shelf.runs()}
run = runs[url_picker(picker, "Run", {key: shelf.run_title(run) for key, run in runs.items()})]
if run.id == RECORDED:
    recorded_run(run)
else:
    live_run(run, BODIES[run.kind])
    if not visitor() and (log := st.expander("Log", on_change="rerun")).open:
        log.code(open_workspace().runs.log(run.id) or "Nothing was logged.", None, height=300)
