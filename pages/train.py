"""Launch a hyperparameter search, or train a segmenter, in the background."""

import streamlit as st

from pages.widgets.device import device_notice
from pages.widgets.search_form import search_form
from pages.widgets.segmenter_form import segmenter_form
from pages.widgets.selection import dataset_picker

st.title("Train")
choice, form = st.columns([1, 2], gap="large")
with choice:
    dataset = dataset_picker()
    task = st.radio(
        "What to train",
        ["Classifier", "Segmenter"],
        captions=["Search for the best way to tell classes apart", "Learn to outline lesions"],
        key="task",
        bind="query-params",
    )
    device_notice()
with form:
    run = search_form(dataset) if task == "Classifier" else segmenter_form(dataset)
if run:
    st.switch_page("pages/runs.py", query_params={"run": str(run.id)})
