"""The form that launches a segmenter's training."""

import streamlit as st

from core.networks.backbones import BACKBONES
from core.segmentation.recipes import CLICKS, RECIPES, SIDES, TAKE_A_BACKBONE, recipe_for
from core.workflows.models import in_use, model_title
from core.workflows.segmenter_training import launch
from core.workspace.datasets import Dataset
from core.workspace.runs import Run

from .context import open_workspace
from .pipeline_editor import pipeline_choice
from .text import empty_state, plain


def segmenter_form(dataset: Dataset) -> Run | None:
    workspace = open_workspace()
    if not workspace.gallery.summary(dataset.id).masks:
        empty_state("This dataset has no masks to learn from yet.", "library", "Open the Library")
    names = [name for name in RECIPES if name != CLICKS]
    name = st.selectbox("Network", names, format_func=lambda name: RECIPES[name].title)
    recipe, backbone, width, side = RECIPES[name], None, None, None
    row = st.container(horizontal=True)
    epochs = row.number_input("Epochs", 1, 1000, recipe.epochs, help="Passes over the images.")
    if recipe.family is None:
        st.caption(
            f"Continues from: {plain(model_title(in_use(workspace, 'segmenter')))}. "
            "The best choice for up to a few thousand masks."
        )
    else:
        width = row.selectbox(
            "Width",
            [0.125, 0.25, 0.5, 1.0],
            1 if recipe.published else 3,
            help="Scales the number of filters. 1 is as published; 0.25 suits a CPU.",
        )
        side = row.selectbox("Input size (pixels)", SIDES, SIDES.index(recipe.side))
        if recipe.family in TAKE_A_BACKBONE:
            choices = list(BACKBONES) if recipe.backbone else ["", *BACKBONES]
            backbone = row.selectbox(
                "Backbone",
                choices,
                choices.index(recipe.backbone or ""),
                format_func=lambda key: BACKBONES[key].title if key else "Its own, untrained",
            )
    pipeline = pipeline_choice()
    with_pending = st.checkbox(
        "Learn from unreviewed masks too",
        help="By default, only accepted and imported masks teach the network.",
    )
    st.caption(
        "Afterwards it is compared with the U-Net in use, on held-out masks that a person edited "
        "or imported, and you choose whether it takes over."
    )
    if st.button("Start training", type="primary"):
        return launch(
            workspace,
            dataset,
            recipe_for(name, backbone, epochs, width, side, pipeline),
            with_pending,
        )
    return None
