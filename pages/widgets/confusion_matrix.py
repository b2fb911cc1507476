"""A confusion matrix in which one cell is chosen, by a click or from a list."""

import numpy as np
import streamlit as st

from core.evaluation import figures
from core.evaluation.class_scores import ClassScores


def _start(scores: ClassScores) -> int:
    """The commonest mistake, or with none, the fullest cell."""
    mistakes = scores.matrix - np.diag(scores.matrix.diagonal())
    return int((mistakes if mistakes.any() else scores.matrix).argmax())


def confusion_matrix(scores: ClassScores, key: str, rates: bool) -> None:
    """A click chooses the cell of the `cell_picker` with the same key."""
    chosen = st.session_state.setdefault(key, _start(scores))
    # A new chart for each choice, since a second click on a selected bar would only clear it.
    chart = f"{key}-chart-{chosen}"

    def choose() -> None:
        if clicked := st.session_state[chart].selection.point_indices:
            st.session_state[key] = clicked[0]

    st.plotly_chart(
        figures.confusion_matrix(scores, chosen, rates, st.context.theme.type == "dark"),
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
