"""A classifier on the Evaluate page."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.datasets.classes import AKIEC_NOTE, UnknownClasses
from core.evaluation import figures, tables
from core.evaluation.predictions import Predictions
from core.workflows.classifier_exports import detectable, html_report, predictions_csv
from core.workflows.classifier_scores import Evaluation
from core.workflows.models import load_classifier, model_tasks, model_title
from core.workflows.recorded import recording
from core.workspace.datasets import Dataset

from .class_metrics import estimate_metric
from .confusion_matrix import cell_picker, confusion_matrix
from .context import owners_workspace, visitor
from .evaluations import evaluation_of
from .explained_images import attention, gallery
from .model_manager import ask_about_classes
from .pictures import lazy_tabs
from .text import empty_state, plain, research_notice

type Views = dict[str, Callable[[], object]]
EXCLUDED = (
    "Excluded: what the model was trained or tuned on, its copies, and other pictures of the "
    "same lesions or patients."
)
MALIGNANCY = f"Called malignant if those classes' probabilities sum to 50% or more. {AKIEC_NOTE}"


def _evaluation(model: str, dataset: Dataset) -> Evaluation | None:
    """None while the page waits for an answer."""
    try:
        return evaluation_of(model, dataset)
    except UnknownClasses as error:
        if visitor():
            raise
        ask_about_classes(error.names)
        return None


def _headline(summary: dict[str, Any]) -> None:
    count, *places = st.columns(5, border=True)
    with count, st.container(gap=None):
        st.metric("Unseen images", f"{summary['n']:,}", help=EXCLUDED)
        unfamiliar = f"  \n{summary['unfamiliar']:,} flagged as unfamiliar" * bool(
            summary["unfamiliar"]
        )
        st.caption(f"{summary['excluded']:,} excluded as seen{unfamiliar}")
    scores = [
        ("Accuracy", summary, "accuracy", None),
        (
            "Balanced accuracy",
            summary,
            "balanced_accuracy",
            "The mean of the classes' sensitivities.",
        ),
        ("Malignancy sensitivity", summary["malignancy"], "sensitivity", MALIGNANCY),
        ("Malignancy specificity", summary["malignancy"], "specificity", MALIGNANCY),
    ]
    for place, score in zip(places, scores, strict=True):
        with place:
            estimate_metric(*score)


def _matrix(evaluation: Evaluation, model: str | None) -> None:
    predictions, key = evaluation.predictions, f"cell-{id(evaluation)}"
    matrix, beside = st.columns([5, 6], gap="large")
    with matrix:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                "Click a cell to see its images." if model else "A record has no images.",
                width="stretch",
            )
            rates = st.toggle("As rates")
        confusion_matrix(predictions.scores, key, rates)
    (matrix if model else beside).dataframe(tables.per_class(predictions))
    if model:
        with beside:
            true, predicted = cell_picker(predictions.scores, key)
            inside = (predictions.truth == true) & (predictions.predicted == predicted)
            gallery(
                evaluation,
                model,
                predictions.most_confident(inside),
                f"{key}-{true}-{predicted}",
                3,
            )


def _curves(predictions: Predictions) -> None:
    subjects = detectable(predictions)
    choice, slider, result = st.columns(3, vertical_alignment="bottom", gap="medium")
    positive = subjects[choice.selectbox("Detect", subjects)]
    threshold = slider.slider("Threshold", 0, 100, 50, format="%d%%") / 100
    found = predictions.detection(positive, threshold)
    rates = (
        f"{r.title()} **{tables.with_interval(found, r)}**" for r in ("sensitivity", "specificity")
    )
    result.markdown("  \n".join(rates))
    drawn = [figures.reliability_diagram(predictions)]
    drawn[:0] = figures.detection_curves(predictions, positive, threshold)
    for column, figure in zip(st.columns(3), drawn, strict=False):
        column.plotly_chart(figure, config={"displayModeBar": False}, alt=figure.layout.title.text)
    st.caption(
        "A threshold chosen here flatters these images. Choose one for use on validation images."
    )


def _groups(evaluation: Evaluation) -> None:
    if not (groupings := evaluation.groupings()):
        st.caption("Import a sheet with columns such as site, sex or skin type to score by them.")
        return
    column = st.selectbox("Scores by", groupings, width=300)
    st.dataframe(tables.by_group(evaluation.predictions, groupings[column], column))


def _comparison(evaluation: Evaluation, model: str, dataset: Dataset) -> None:
    others = [
        n
        for n, task in model_tasks(owners_workspace()).items()
        if task == "classifier" and n != model
    ]
    rival = st.selectbox(
        "Beside", others, None, model_title, width=400, placeholder="Another classifier"
    )
    if rival is None or (other := _evaluation(rival, dataset)) is None:
        return
    paired = evaluation.compared_with(other)
    sides = (model, "first"), (rival, "second")
    st.dataframe(
        [{"Model": model_title(name), **tables.headline(paired[side])} for name, side in sides]
    )
    verdict = "more than chance would give" if paired["p"] < 0.05 else "which chance could give"
    st.markdown(
        f"On the {paired['n']:,} images that neither has seen, only the first is right on "
        f"{paired['only_first_right']:,} and only the second on "
        f"{paired['only_second_right']:,}: a gap {verdict} "
        f"(McNemar's exact test, p = {paired['p']:.2g}). The first's lead in points is "
        f"{tables.change(paired, 'accuracy')} of accuracy, and "
        f"{tables.change(paired, 'balanced_accuracy')} of balanced accuracy."
    )


def _metrics(evaluation: Evaluation, title: str, card: dict[str, Any]) -> None:
    if not visitor():
        with st.container(horizontal=True):
            report = partial(html_report, evaluation, title, card)
            st.download_button("HTML report", report, "report.html", "text/html", on_click="ignore")
            if evaluation.verdicts:
                table = partial(predictions_csv, evaluation, card["classes"])
                st.download_button(
                    "Predictions, CSV", table, "predictions.csv", "text/csv", on_click="ignore"
                )
    st.dataframe(tables.all_metrics(evaluation.summary()), height="content")


def _report(
    evaluation: Evaluation, model: str | None, more: Views, title: str, card: dict[str, Any]
) -> None:
    _headline(evaluation.summary())
    if evaluation.predictions.malignant is None and not visitor():
        st.caption("To score malignancy, say what the classes mean under Manage → Class table.")
    views: Views = {
        "Confusion matrix": lambda: _matrix(evaluation, model),
        "Curves": lambda: _curves(evaluation.predictions),
        **more,
        "All metrics and report": lambda: _metrics(evaluation, title, card),
    }
    st.fragment(lazy_tabs)(views, "report_view")
    research_notice()


def recorded_report() -> None:
    record = recording()
    st.markdown(
        f":violet-badge[Recorded] &nbsp; A real search's winner, on the test part of "
        f"{plain(record.dataset)}."
    )
    _report(record.evaluation, None, {}, record.run.title, {})


def classifier_report(model: str, dataset: Dataset) -> None:
    if not owners_workspace().gallery.summary(dataset.id).classes and not visitor():
        empty_state("This dataset has no labels to score against.", "library", "Open the Library")
    if (evaluation := _evaluation(model, dataset)) is None:
        return
    if not evaluation.images:
        st.info(
            f"The model has seen all {evaluation.excluded:,} labelled images of this dataset, so "
            "none is left for a fair test."
        )
        return
    found = evaluation.predictions
    wrong = found.most_confident(found.predicted != found.truth)
    more: Views = {"Surest mistakes": lambda: gallery(evaluation, model, wrong, "mistakes", 6)}
    if not visitor():
        more["Where it looks"] = lambda: attention(evaluation, model)
        more["By group"] = lambda: _groups(evaluation)
        more["Compare"] = lambda: _comparison(evaluation, model, dataset)
    card = load_classifier(owners_workspace(), model).model.card
    _report(evaluation, model, more, f"{model_title(model)} on {dataset.title}", card)
