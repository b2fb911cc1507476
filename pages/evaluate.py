"""How a model does on images that it never saw."""

import streamlit as st

from core.workflows.models import model_tasks, model_title
from pages.widgets import shelf
from pages.widgets.classifier_report import classifier_report, recorded_report
from pages.widgets.context import open_workspace, visitor
from pages.widgets.model_manager import model_manager
from pages.widgets.segmenter_report import segmenter_report
from pages.widgets.selection import chosen_dataset, dataset_picker, url_picker

heading, datasets, picker, manager = st.columns([3, 3, 5, 1.6], vertical_alignment="bottom")
heading.title("Evaluate")
if visitor():
    dataset, tasks = shelf.published(), {model.name: model.task for model in shelf.models()}
else:
    dataset, tasks = chosen_dataset() and dataset_picker(datasets), model_tasks(open_workspace())
    with manager:
        model_manager()

runs, titles = {run.id: run for run in shelf.runs()}, {name: model_title(name) for name in tasks}
for model in shelf.models():
    if run := runs.get(model.run_id or -1):
        titles[model.name] = f"{model.name}: {run.title}"
        if run.active:  # its test part waits until the choosing is over
            del titles[model.name]
recorded = {shelf.RECORDED_MODEL: shelf.runs()[-1].title}
# Until there is a model of one's own or a real dataset, the record has the most to show.
worth_scoring = dataset and (shelf.models() or not dataset.synthetic)
name = url_picker(picker, "Model", titles | recorded if worth_scoring else recorded | titles, True)
if name == shelf.RECORDED_MODEL:
    recorded_report()
elif dataset is None:
    dataset_picker()
elif tasks[name] == "classifier":
    classifier_report(name, dataset)
else:
    segmenter_report(name, dataset)
