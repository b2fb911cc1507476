"""Launch a hyperparameter search, a published system or a segmenter, in the background."""

import streamlit as st

from pages.widgets.context import open_workspace
from pages.widgets.device import device_notice
from pages.widgets.recipe_form import recipe_form
from pages.widgets.search_form import search_form
from pages.widgets.segmenter_form import segmenter_form
from pages.widgets.selection import dataset_picker

FORMS = {
    "Classifier": search_form,
    "Classifier by recipe": recipe_form,
    "Segmenter": segmenter_form,
}

st.title("Train")
choice, form = st.columns([1, 2], gap="large")
with choice:
    dataset = dataset_picker()
    contents = open_workspace().gallery.summary(dataset.id)
    task = st.radio(
        "What to train",
        list(FORMS),
        list(FORMS).index("Segmenter" if contents.masks and not contents.classes else "Classifier"),
        captions=[
            "Search for the best way to tell classes apart",
            "Fine-tune a classifier, or run a published system",
            "Learn to outline lesions",
        ],
        key="task",
        bind="query-params",
    )
    device_notice()
with form:
    run = FORMS[task](dataset)
if run:
    st.switch_page("pages/runs.py", query_params={"run": str(run.id)})
