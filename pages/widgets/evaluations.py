"""Evaluations, kept for every tab and visitor until what they rest on changes."""

import threading
from collections import OrderedDict
from dataclasses import replace

import streamlit as st

from core.datasets.classes import ClassTable
from core.workflows.classifier_scores import Evaluation, evaluate_classifier
from core.workflows.models import load_classifier, model_path
from core.workspace.datasets import Dataset

from .context import owners_workspace
from .text import progress_bar

KEPT, AT_ONCE = 6, 300
_kept: OrderedDict[int, Evaluation] = OrderedDict()
_scoring = threading.Lock()


def _with_titles(evaluation: Evaluation, table: ClassTable) -> Evaluation:
    classes = evaluation.predictions.classes
    titles = list(map(table.title, classes))
    if len(set(titles)) < len(classes):
        return evaluation
    return replace(evaluation, predictions=replace(evaluation.predictions, classes=titles))


def evaluation_of(model: str, dataset: Dataset) -> Evaluation | None:
    """None while it waits for the user to ask for a long one. The caller has checked access."""
    workspace = owners_workspace()
    table, columns = ClassTable(workspace), ("id", "label", "lesion_id", "patient_id", "metadata")
    rows = workspace.images.columns(dataset.id, *columns)
    key = hash((model_path(workspace, model), *table.meanings.items(), *map(tuple, rows)))
    if key not in _kept:
        runs = [stored.run_id for stored in workspace.models.all() if stored.name == model]
        its_own = any(run and workspace.runs.get(run).dataset_id == dataset.id for run in runs)
        asking = st.empty()
        label = f"Score it on these {len(rows):,} images"
        if not (
            its_own or len(rows) <= AT_ONCE or asking.button(label, f"score-{key}", type="primary")
        ):
            return None
        asking.empty()
        with progress_bar("Loading the model") as progress, _scoring:
            if key not in _kept:
                found = evaluate_classifier(
                    workspace, load_classifier(workspace, model), dataset, progress
                )
                _kept[key] = _with_titles(found, table)
                if len(_kept) > KEPT:
                    _kept.popitem(last=False)
    return _kept[key]
