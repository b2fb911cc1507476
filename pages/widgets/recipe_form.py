"""The form that trains a classifier by a recipe, and the parts that the search's form shares."""

from functools import lru_cache
from typing import Any

import streamlit as st

from core.classification.recipes import CLASSIFIER_RECIPES, SQUEEZENET
from core.errors import UserError
from core.networks.backbones import BACKBONES
from core.workflows.labelled import Census, labelled_parts
from core.workflows.models import in_use, model_tasks, model_title
from core.workflows.recipe_request import RecipeRequest, launch
from core.workspace.datasets import Dataset
from core.workspace.runs import Run

from .context import open_workspace
from .pipeline_editor import pipeline_choice
from .selection import choose_dataset
from .text import empty_state, plain

BACKGROUND = "It runs in the background: keep working, or close this tab and come back."


@lru_cache(maxsize=8)
def _census(dataset: Dataset, contents: tuple[object, ...]) -> Census | str:
    """Or why there is none. It reads every image's record, so it is kept until they change."""
    try:
        return labelled_parts(open_workspace(), dataset, keep=False).census()
    except UserError as error:
        return str(error)


def _offer_another(dataset: Dataset) -> None:
    workspace = open_workspace()
    for other in reversed(workspace.datasets.all()):
        if other != dataset and len(workspace.gallery.summary(other.id).classes) > 1:
            label = f"Train on {plain(other.title)} instead"
            st.button(label, on_click=choose_dataset, args=(other.id,))
            return


def described_parts(dataset: Dataset) -> Census:
    """Ends the page if no classifier can be trained on it."""
    with st.spinner("Counting the images"):
        summary = open_workspace().gallery.summary(dataset.id)
        census = _census(dataset, (*summary.balance.items(), summary.leaked))
    if isinstance(census, str):
        _offer_another(dataset)
        empty_state(plain(census), "library", "Open the Library")
    left_out = f" It leaves out {census.left_out:,} that share a picture, lesion or patient."
    st.caption(
        f"{len(census.train_by_class)} classes. It trains on {sum(census.train_by_class):,} images "
        f"and chooses on {census.val:,} others. The result is scored once, on {census.test:,} test "
        f"images.{left_out * bool(census.left_out)}"
    )
    return census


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
    options: dict[str, Any] = {}
    if recipe.goes_on:
        workspace = open_workspace()
        models = [model for model, task in model_tasks(workspace).items() if task == "classifier"]
        first = models.index(in_use(workspace, "classifier"))
        options["model"] = networks.selectbox("Go on from", models, first, model_title)
    else:
        first = [*titles].index(recipe.backbone)
        options["backbone"] = networks.selectbox("Backbone", titles, first, titles.__getitem__)
    options |= {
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
