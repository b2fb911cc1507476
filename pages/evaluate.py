"""How a model does on images that it never saw."""

import streamlit as st

from core.workflows.models import SHIPPED_UNET, segmenter_title
from pages.widgets.classifier_report import classifier_report
from pages.widgets.context import open_workspace
from pages.widgets.segmenter_report import segmenter_report
from pages.widgets.selection import dataset_picker, url_picker

workspace = open_workspace()
heading, datasets, picker = st.columns([4, 3, 5], vertical_alignment="bottom")
heading.title("Evaluate")
dataset = dataset_picker(datasets)

models = {model.name: model for model in workspace.models.all()}
titles = {
    name: f"{name}: {workspace.runs.get(model.run_id).title}" if model.run_id else name
    for name, model in models.items()
} | {SHIPPED_UNET: segmenter_title(SHIPPED_UNET)}
name = url_picker(picker, "Model", titles)
if name in models and models[name].task == "classifier":
    classifier_report(models[name], dataset)
else:
    segmenter_report(name, dataset)
