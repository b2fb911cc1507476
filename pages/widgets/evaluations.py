"""Evaluations, kept for every tab and visitor until what they rest on changes."""

import threading
from collections import OrderedDict
from dataclasses import replace
from pathlib import Path

import streamlit as st

from core.datasets.classes import ClassTable
from core.workflows.classifier_scores import Evaluation, evaluate_classifier
from core.workflows.models import load_classifier, model_path
from core.workspace.datasets import Dataset

from .context import owners_workspace
from .text import progress_bar

KEPT, AT_ONCE = 6, 300
_kept: OrderedDict[tuple[Path, int], tuple[int, Evaluation]] = OrderedDict()
_scoring = threading.Lock()


def _with_titles(evaluation: Evaluation, table: ClassTable) -> Evaluation:
    classes = evaluation.predictions.classes
    titles = list(map(table.title, classes))
    if len(set(titles)) < len(classes):
        return evaluation
    return replace(evaluation, predictions=replace(evaluation.predictions, classes=titles))


def _wanted(model: str, dataset: Dataset) -> bool:
    """A long evaluation waits for a click, unless it is of the model's own test part."""
    workspace = owners_workspace()
    runs = [stored.run_id for stored in workspace.models.all() if stored.name == model]
    its_own = any(run and workspace.runs.get(run).dataset_id == dataset.id for run in runs)
    if its_own or (count := workspace.images.count(dataset.id)) <= AT_ONCE:
        return True
    asking = st.empty()
    if asked := asking.button(
        f"Score it on these {count:,} images", f"score-{model}", type="primary"
    ):
        asking.empty()
    return asked


def _basis(table: ClassTable, dataset: Dataset) -> int:
    columns = "label", "lesion_id", "patient_id", "metadata"
    return hash((*table.meanings.items(), owners_workspace().images.revision(dataset.id, *columns)))


def evaluation_of(model: str, dataset: Dataset) -> Evaluation | None:
    """None while it waits for the user to ask for a long one. The caller has checked access."""
    workspace = owners_workspace()
    table, key = ClassTable(workspace), (model_path(workspace, model), dataset.id)

    def still_true() -> Evaluation | None:
        basis, found = _kept.get(key, (None, None))
        return found if found and basis == _basis(table, dataset) else None

    if (found := still_true()) or not _wanted(model, dataset):
        return found
    with progress_bar("Loading the model") as progress, _scoring:
        if (found := still_true()) is None:  # another tab may have scored it meanwhile
            basis, classifier = _basis(table, dataset), load_classifier(workspace, model)
            found = _with_titles(
                evaluate_classifier(workspace, classifier, dataset, progress), table
            )
            _kept[key] = basis, found
            if len(_kept) > KEPT:
                _kept.popitem(last=False)
    return found
