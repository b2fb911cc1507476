"""A classifier's figures, for the Evaluate page and the report."""

from html import escape

import numpy as np
import plotly.graph_objects as go

from .class_scores import ClassScores
from .predictions import Predictions

CHOSEN, GUIDE = "#E69F00", {"color": "#8899A2", "dash": "dot", "width": 1}


def confusion_matrix(
    scores: ClassScores, chosen: int | None = None, rates: bool = False, dark: bool = False
) -> go.Figure:
    size = len(scores.classes)
    names = [escape(name) for name in scores.classes]
    rows, columns = np.divmod(np.arange(size**2), size)
    counts = scores.matrix.ravel()
    shares = counts / np.maximum(scores.matrix.sum(axis=1), 1)[rows]
    empty, full, ink = ("#1D282E", "#15798E", "white") if dark else ("#EAF2F5", "#0B5C6E", "black")
    # A heat map's cells cannot be selected, so each cell is a bar.
    cells = go.Bar(
        x=columns.tolist(),
        y=[0.94] * size**2,
        base=(rows - 0.47).tolist(),
        width=0.96,
        text=[f"{share:.0%}" for share in shares] if rates else [f"{n:,}" for n in counts],
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        textfont={
            "size": 20 if size < 5 else 13,
            "color": ["white" if share > 0.6 else ink for share in shares],
        },
        marker={
            "color": shares.tolist(),
            "colorscale": [[0, empty], [1, full]],
            "cmin": 0,
            "cmax": 1,
            "line": {"color": CHOSEN, "width": [4 * (cell == chosen) for cell in range(size**2)]},
        },
        unselected={"marker": {"opacity": 1}},
        hovertext=[
            f"{share:.0%} of {names[row]}<br>predicted as {names[column]}"
            for row, column, share in zip(rows, columns, shares, strict=True)
        ],
        hoverinfo="text",
    )
    labels = [escape(name if len(name) <= 22 else f"{name[:21]}…") for name in scores.classes]
    axis = {"tickvals": list(range(size)), "ticktext": labels, "fixedrange": True}
    axis |= {"showgrid": False, "zeroline": False}
    return go.Figure(cells).update_layout(
        xaxis={**axis, "title": "Predicted", "range": [-0.5, size - 0.5]},
        yaxis={**axis, "title": "True class", "range": [size - 0.5, -0.5]},
        height=min(700, max(300, 110 + 36 * size)),
        margin={"t": 4, "b": 0, "l": 0, "r": 4},
        barmode="overlay",
    )


def _unit_square(traces: list[go.Scatter], title: str, x: str, y: str) -> go.Figure:
    axis = {"range": [-0.02, 1.02], "tickformat": ".0%", "fixedrange": True}
    return go.Figure(traces).update_layout(
        title={"text": title, "font": {"size": 15}},
        xaxis={**axis, "title": x},
        yaxis={**axis, "title": y},
        height=330,
        margin={"t": 36, "b": 40, "l": 50, "r": 8},
        showlegend=False,
    )


def _guide(start: float, end: float) -> go.Scatter:
    return go.Scatter(x=[0, 1], y=[start, end], mode="lines", line=GUIDE, hoverinfo="skip")


def detection_curves(
    predictions: Predictions, positive: list[bool], threshold: float
) -> list[go.Figure]:
    """ROC and precision-recall, each with the threshold's point. Empty if a side has no images."""
    from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve

    figures = predictions.detection(positive, threshold)
    if figures["auc"] is None:
        return []
    real, chance = predictions.against_the_rest(positive)
    false, true, _ = roc_curve(real, chance)
    precision, recall, _ = precision_recall_curve(real, chance)
    called = real[chance >= threshold]

    def curve(
        x: object, y: object, at: tuple[float, float | None], **line: str
    ) -> list[go.Scatter]:
        marker = {"color": CHOSEN, "size": 11}
        point = go.Scatter(x=at[:1], y=at[1:], mode="markers", marker=marker, name="Threshold")
        return [go.Scatter(x=x, y=y, mode="lines", line=line, name=""), point]

    roc = curve(false, true, (1 - figures["specificity"], figures["sensitivity"]))
    at = figures["sensitivity"], called.mean() if len(called) else None
    average = average_precision_score(real, chance)
    return [
        _unit_square(
            [*roc, _guide(0, 1)],
            f"ROC, area {figures['auc']:.3f}",
            "1 − specificity",
            "Sensitivity",
        ),
        _unit_square(
            [*curve(recall, precision, at, shape="hv"), _guide(real.mean(), real.mean())],
            f"Precision-recall, average {average:.3f}",
            "Sensitivity",
            "Precision",
        ),
    ]


def reliability_diagram(predictions: Predictions) -> go.Figure:
    counts, said, found = np.array(predictions.reliability()).T
    points = go.Scatter(
        x=said,
        y=found,
        mode="lines+markers",
        marker_size=5 + 16 * np.sqrt(counts / counts.sum()),
        text=[f"{count:,.0f} images" for count in counts],
        name="",
    )
    title = f"Reliability, calibration error {predictions.calibration_error:.3f}"
    return _unit_square([points, _guide(0, 1)], title, "Confidence", "Share correct")
