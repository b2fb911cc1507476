"""A classifier on the Evaluate page: scores, the confusion matrix and each cell's images."""

import math

import pandas as pd
import streamlit as st

from core.classification.classifier import Classifier
from core.workflows.classifier_scores import Evaluation, evaluate_classifier
from core.workflows.classifying import load_classifier
from core.workspace.datasets import Dataset
from core.workspace.models import StoredModel

from .class_metrics import chance, estimate_metric, percent
from .class_probabilities import GRAD_CAM_HELP, grad_cam_image
from .confusion_matrix import cell_picker, confusion_matrix
from .context import open_workspace
from .selection import open_page
from .text import empty_state, plain, progress_bar, research_notice

ACROSS, SHOWN = 3, 6


def _evaluation(model: StoredModel, dataset: Dataset) -> tuple[Evaluation, str]:
    """Kept until the model, the images or their labels change, as the key given with it does."""
    workspace = open_workspace()
    rows = workspace.images.columns(dataset.id, "id", "label", "lesion_id", "patient_id")
    key = f"cell-{hash((model.path, dataset.id, *map(tuple, rows))):x}"
    if st.session_state.get("_evaluation", (None, None))[1] != key:
        with progress_bar("Loading the model") as progress:
            found = evaluate_classifier(workspace, load_classifier(model.path), dataset, progress)
        st.session_state["_evaluation"] = found, key
    return st.session_state["_evaluation"]


def _headline(evaluation: Evaluation) -> None:
    summary = evaluation.summary()
    count, accuracy, balanced = st.columns(3, border=True)
    with count, st.container(gap=None):
        st.metric("Unseen images", f"{summary['n']:,}")
        st.caption(
            f"{summary['excluded']:,} excluded: the model's training and validation images, and "
            "any that share a picture, lesion or patient with those parts."
            if summary["excluded"]
            else "None was seen in training, so none is excluded."
        )
    with accuracy:
        estimate_metric("Accuracy", summary, "accuracy")
    with balanced:
        estimate_metric("Balanced accuracy", summary, "balanced_accuracy")


def _per_class(evaluation: Evaluation) -> None:
    rates = "sensitivity", "specificity", "precision", "f1"
    rows = [
        {"Class": row["class"], "Images": row["n"]} | {r.title(): percent(row[r]) for r in rates}
        for row in evaluation.scores.per_class()
    ]
    st.dataframe(pd.DataFrame(rows), hide_index=True)


def _gallery(evaluation: Evaluation, classifier: Classifier, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        true, predicted = cell_picker(evaluation.scores, key)
        explain = st.toggle("Grad-CAM", help=GRAD_CAM_HELP)
    found = evaluation.cell(true, predicted)
    if not found:
        st.caption("No image falls in this cell.")
        return
    grid, page = st.container(key="cell_images"), 1
    if len(found) > SHOWN:
        page = st.pagination(math.ceil(len(found) / SHOWN), key=f"{key}-{true}-{predicted}")
    for place, (image, probability) in enumerate(found[(page - 1) * SHOWN : page * SHOWN]):
        if place % ACROSS == 0:
            columns = grid.columns(ACROSS)
        with columns[place % ACROSS], st.container(gap="xxsmall"):
            pixels, name = open_workspace().images.pixels(image), image.name.rpartition("/")[2]
            if explain:
                grad_cam_image(classifier, pixels, predicted)
            else:
                st.image(pixels, width="stretch", alt=name)
            hint = "The predicted class's probability. Click to examine the image."
            label = f"{plain(name)} · {chance(probability)}"
            if st.button(label, key=f"open-{image.id}", type="tertiary", help=hint):
                open_page("examine", image)


@st.fragment
def _cells(evaluation: Evaluation, classifier: Classifier, key: str) -> None:
    figures, images = st.columns([5, 6], gap="large")
    with figures:
        st.markdown("**Confusion matrix** · click a cell to see its images")
        confusion_matrix(evaluation.scores, key)
        _per_class(evaluation)
    with images:
        _gallery(evaluation, classifier, key)


def classifier_report(model: StoredModel, dataset: Dataset) -> None:
    evaluation, key = _evaluation(model, dataset)
    if not evaluation.images:
        empty_state(
            f"The model has seen all {evaluation.excluded:,} labelled images of this dataset, so "
            "none is left for a fair test.",
            "library",
            "Add other images in the Library",
        )
    _headline(evaluation)
    research_notice()
    _cells(evaluation, load_classifier(model.path), key)
