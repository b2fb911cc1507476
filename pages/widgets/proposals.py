"""Proposing masks for a whole dataset, and how often that worked."""

import streamlit as st

from core.workflows import proposing
from core.workflows.models import in_use, model_title
from core.workflows.segmenting import METHODS
from core.workspace.datasets import Dataset
from core.workspace.runs import Run

from .context import open_workspace, visitor
from .hmb_steps import current_settings
from .run_status import live_run
from .selection import choose_dataset
from .text import plain


def proposal_run(run: Run) -> None:
    if not (rates := proposing.success_rates(run)):
        return
    st.dataframe(
        rates,
        column_config={
            "class": "Class",
            "images": "Images",
            "masks": "Masks made",
            "success_rate": st.column_config.ProgressColumn(
                "Success rate", format="percent", max_value=1
            ),
            "jaccard": st.column_config.NumberColumn("Jaccard", format="%.3f"),
        },
        placeholder="none to score",
    )
    st.caption(
        "Success means that a mask was made, not that it is right. "
        "Jaccard is against reference masks that the model has not learnt, and a skipped image "
        "scores 0."
    )
    if run.dataset_id and not visitor() and st.button("Review the masks", icon=":material/brush:"):
        choose_dataset(run.dataset_id)
        st.switch_page("pages/correct.py")


def propose_for_dataset(dataset: Dataset) -> None:
    workspace, rules = open_workspace(), current_settings()
    form, result = st.columns([1, 2], gap="large")
    with form:
        method = st.radio(
            "Method",
            METHODS,
            format_func=METHODS.__getitem__,
            captions=[
                plain(model_title(in_use(workspace, "segmenter"))),
                "With the stepper's present settings",
                "With every refinement on",
            ],
        )
        if st.button(f"Propose {workspace.images.count(dataset.id):,} masks", type="primary"):
            proposing.launch(workspace, dataset, method, rules if method == "hmb-mas" else None)
        st.caption("It runs in the background. Masks that a person edited or accepted stay.")
    runs = [r for r in workspace.runs.all() if (r.kind, r.dataset_id) == ("propose", dataset.id)]
    if runs:
        with result:
            st.subheader(plain(runs[0].title), anchor=False)
            live_run(runs[0], proposal_run)
