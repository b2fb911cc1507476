"""A Plotly confusion matrix in which one cell is chosen, by a click or from a list."""

from html import escape

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from core.evaluation.class_scores import ClassScores

CHOSEN = "#E69F00"


def _figure(scores: ClassScores, chosen: int) -> go.Figure:
    size = len(scores.classes)
    names = [escape(name) for name in scores.classes]
    rows, columns = np.divmod(np.arange(size**2), size)
    counts = scores.matrix.ravel()
    shares = counts / np.maximum(scores.matrix.sum(axis=1), 1)[rows]
    dark = st.context.theme.type == "dark"
    empty, full, ink = ("#1D282E", "#15798E", "white") if dark else ("#EAF2F5", "#0B5C6E", "black")
    # A heat map's cells cannot be selected, so each cell is a bar.
    cells = go.Bar(
        x=columns.tolist(),
        y=[0.94] * size**2,
        base=(rows - 0.47).tolist(),
        width=0.96,
        text=[f"{count:,}" for count in counts],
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


def _start(scores: ClassScores) -> int:
    """The commonest mistake, or with none, the fullest cell."""
    mistakes = scores.matrix - np.diag(scores.matrix.diagonal())
    return int((mistakes if mistakes.any() else scores.matrix).argmax())


def confusion_matrix(scores: ClassScores, key: str) -> None:
    """A click chooses the cell of the `cell_picker` with the same key."""
    chosen = st.session_state.setdefault(key, _start(scores))
    # A new chart for each choice, since a second click on a selected bar would only clear it.
    chart = f"{key}-chart-{chosen}"

    def choose() -> None:
        if clicked := st.session_state[chart].selection.point_indices:
            st.session_state[key] = clicked[0]

    st.plotly_chart(
        _figure(scores, chosen),
        key=chart,
        on_select=choose,
        selection_mode="points",
        config={"displayModeBar": False},
        alt="Confusion matrix, with a row for each true class",
    )


def cell_picker(scores: ClassScores, key: str) -> tuple[int, int]:
    """The chosen cell's true and predicted class."""
    titles = [
        f"{true}, predicted {'correctly' if true == predicted else f'as {predicted}'} ({count:,})"
        for true, row in zip(scores.classes, scores.matrix, strict=True)
        for predicted, count in zip(scores.classes, row, strict=True)
    ]
    cell = st.selectbox("Images of", range(len(titles)), format_func=titles.__getitem__, key=key)
    return divmod(cell, len(scores.classes))
