"""The form that trains a classifier by a recipe, and the parts that the search's form shares."""

from typing import Any

import streamlit as st

from core.classification.recipes import CLASSIFIER_RECIPES, SQUEEZENET
from core.errors import UserError
from core.networks.backbones import BACKBONES
from core.workflows.labelled import LabelledParts, labelled_parts
from core.workflows.recipe_request import RecipeRequest, launch
from core.workspace.datasets import Dataset
from core.workspace.runs import Run

from .context import open_workspace
from .pipeline_editor import pipeline_choice
from .text import empty_state, plain

BACKGROUND = "It runs in the background: keep working, or close this tab and come back."


def described_parts(dataset: Dataset) -> LabelledParts:
    """Ends the page if no classifier can be trained on it."""
    try:
        with st.spinner("Splitting the dataset"):
            split = labelled_parts(open_workspace(), dataset)
    except UserError as error:
        empty_state(plain(error), "library", "Open the Library")
    left_out = f" It leaves out {split.left_out:,} that share a picture, lesion or patient."
    st.caption(
        f"{len(split.classes)} classes. It trains on {len(split.train):,} images and chooses on "
        f"{len(split.val):,} others. The result is scored once, on {len(split.test):,} test "
        f"images.{left_out * bool(split.left_out)}"
    )
    return split


def input_options(side: int, own_pipeline: str) -> dict[str, Any]:
    sizes, pipelines, crops = st.columns(3, vertical_alignment="bottom")
    with pipelines:
        pipeline = pipeline_choice(own_pipeline)
    return {
        "size": sizes.number_input("Input size (pixels)", 32, 448, side, 32),
        "pipeline": pipeline,
        "lesion_crop": crops.checkbox("Crop to the lesion", help="As refined HMB-MAS finds it."),
    }


def recipe_form(dataset: Dataset) -> Run | None:
    described_parts(dataset)
    name = st.radio(
        "Recipe",
        list(CLASSIFIER_RECIPES),
        format_func=lambda name: CLASSIFIER_RECIPES[name].title,
        captions=[recipe.summary for recipe in CLASSIFIER_RECIPES.values()],
    )
    recipe, titles = CLASSIFIER_RECIPES[name], {key: one.title for key, one in BACKBONES.items()}
    if recipe.backbone == SQUEEZENET:
        titles = {SQUEEZENET: "SqueezeNet, untrained"} | titles
    elif name == "dsc-edlmgwo":
        titles = {key: f"SE-{title}" for key, title in titles.items() if key.startswith("densenet")}
    networks, lengths, own = st.columns(3, vertical_alignment="bottom")
    options = {
        "backbone": networks.selectbox(
            "Network", titles, [*titles].index(recipe.backbone), titles.__getitem__
        ),
        "epochs": lengths.number_input("Epochs", 1, 1000, recipe.settings.epochs),
        **input_options(recipe.setup.side, "The paper's" if recipe.pipeline else "None"),
    }
    if name == "dsc-edlmgwo":
        options["trials"] = own.number_input("Ensembles to try", 1, 1000, 110)
    elif name == "falcon-finch":
        options["sweeps"] = own.checkbox("Run the sweeps", help="Over folds and training shares.")
    row = st.container(horizontal=True, vertical_alignment="center")
    if row.button("Start training", type="primary", icon=":material/play_arrow:"):
        return launch(open_workspace(), dataset, RecipeRequest(name, **options))[0]
    row.caption(f"On a CPU, fewer epochs or a smaller input can save hours. {BACKGROUND}")
    if name == "mscdnet":
        st.caption("If the dataset has imported or accepted masks, its DenseUNet trains next.")
    return None
