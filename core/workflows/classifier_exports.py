"""An evaluation as files: an HTML report, and predictions as the ISIC challenges take them."""

from collections.abc import Mapping
from typing import Any

from ..datasets.classes import AKIEC_NOTE, ISIC_CODES
from ..datasets.inputs import unique_keys
from ..evaluation import figures, tables
from ..evaluation.predictions import Predictions
from ..evaluation.reports import render
from .classifier_scores import Evaluation
from .classifying import probabilities_csv

CARD_FACTS = "backbone", "scaler", "temperature", "preparation", "settings"


def baseline_sentence(summary: Mapping[str, Any]) -> str:
    baseline = summary["majority_baseline"]
    return (
        f"Always answering {baseline['class']} would score {tables.percent(baseline['accuracy'])}, "
        f"and {tables.percent(baseline['balanced_accuracy'])} balanced."
    )


def detectable(predictions: Predictions) -> dict[str, list[bool]]:
    """What a curve can be drawn for, and which classes count as that."""
    each = {name: [name == other for other in predictions.classes] for name in predictions.classes}
    return ({"any malignant class": predictions.malignant} if predictions.malignant else {}) | each


def html_report(evaluation: Evaluation, title: str, card: Mapping[str, Any]) -> bytes:
    """It holds no image and no file name."""
    predictions, summary = evaluation.predictions, evaluation.summary()
    subject, positive = next(iter(detectable(predictions).items()))
    drawn = [
        figures.confusion_matrix(predictions.scores),
        *figures.detection_curves(predictions, positive, 0.5),
        figures.reliability_diagram(predictions),
    ]
    matrix, *curves = (
        figure.update_layout(template="plotly_white").to_html(
            {"displayModeBar": False}, include_plotlyjs=figure is drawn[0], full_html=False
        )
        for figure in drawn
    )
    return render(
        "classifier",
        title=title,
        summary=summary,
        headline=tables.headline(summary),
        baseline=baseline_sentence(summary),
        matrix=matrix,
        per_class=tables.per_class(predictions),
        subject=subject,
        curves=curves,
        metrics=tables.all_metrics(summary),
        note=AKIEC_NOTE,
        model=[{"The model's": fact, "Value": card[fact]} for fact in CARD_FACTS if fact in card],
    )


def predictions_csv(evaluation: Evaluation, classes: list[str]) -> bytes:
    """The probabilities that were scored. ISIC's classes get its spelling and order."""
    assert evaluation.verdicts
    keys, chances = (
        unique_keys([i.name for i in evaluation.images]),
        evaluation.verdicts.if_familiar,
    )
    codes = [name.upper() for name in classes]
    if sorted(codes) == sorted(ISIC_CODES):
        classes, chances = ISIC_CODES, chances[:, list(map(codes.index, ISIC_CODES))]
    return probabilities_csv(keys, classes, chances)
