"""The form that launches a search for a classifier."""

import streamlit as st

from core.classification.presets import PRESETS
from core.errors import UserError
from core.networks.backbones import BACKBONES
from core.search.optimisers import OPTIMISERS
from core.workflows.search import MOST_TRIALS, Request, labelled_parts, launch
from core.workspace.datasets import Dataset
from core.workspace.runs import Run

from .context import open_workspace
from .text import empty_state, plain


def search_form(dataset: Dataset) -> Run | None:
    """The run, once launched."""
    workspace = open_workspace()
    try:
        with st.spinner("Splitting the dataset"):
            split = labelled_parts(workspace, dataset)
    except UserError as error:
        empty_state(plain(error), "library", "Open the Library")
    with st.container(border=True):
        st.subheader("Search for a classifier", anchor=False)
        st.caption(
            f"{len(split.classes)} classes. Each trial trains on {len(split.train):,} images and "
            f"is judged by balanced accuracy on {len(split.val):,} others. The winner is scored "
            f"once, on {len(split.test):,} test images that the search never sees."
            + f" {split.left_out:,} more are left out for sharing a picture, lesion or patient "
            "with the other parts." * bool(split.left_out)
        )
        space = st.radio(
            "Search space",
            list(PRESETS),
            format_func=lambda name: PRESETS[name].title,
            captions=[preset.summary for preset in PRESETS.values()],
        )
        left, right = st.columns(2)
        optimiser = left.selectbox(
            "Optimiser", list(OPTIMISERS), format_func=lambda name: OPTIMISERS[name].title
        )
        backbone = left.selectbox(
            "Pretrained network",
            list(BACKBONES),
            format_func=lambda name: BACKBONES[name].title,
            help="Its ImageNet weights are downloaded the first time that it is used.",
        )
        trials = right.number_input(
            "Trials", 1, MOST_TRIALS, PRESETS[space].trials, help="How many networks to train."
        )
        seed = right.number_input("Seed", 0, 2**31, help="The same seed repeats the search.")
        if st.button("Start search", type="primary", icon=":material/play_arrow:"):
            return launch(workspace, dataset, Request(optimiser, space, backbone, trials, seed))
        st.caption("It runs in the background: keep working, or close this tab and come back.")
    return None
