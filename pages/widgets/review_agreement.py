"""The readers' agreement, overall and image by image, with the way to settle each disagreement."""

from collections.abc import Callable

import streamlit as st

from core.workflows.review_agreement import agreement, agreement_by_readers, paired_readings
from core.workspace.datasets import Dataset
from core.workspace.readings import DISAGREEMENT, Reading

from .context import open_workspace
from .text import DICE, JACCARD

SCORE = st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.2f")


def disagreement_threshold() -> float:
    return float(st.session_state.get("_disagreement", DISAGREEMENT))


def _standing(reading: Reading, threshold: float) -> str:
    if reading.jaccard is None:
        return "Awaits a first reading"
    if reading.jaccard >= threshold:
        return "Agree"
    return f"Settled by {reading.settled_by}" if reading.settled_by else "Disagree"


def _reading_table(readings: list[Reading], settle: Callable[[int], None]) -> None:
    threshold = disagreement_threshold()

    def open_row() -> None:
        for row in st.session_state.readings.selection.rows:
            settle(readings[row].image_id)

    st.dataframe(
        [
            {
                "Image": reading.name.rpartition("/")[2],
                "First reader": reading.first_reader,
                "Second reader": reading.second_reader,
                "Jaccard": reading.jaccard,
                "Dice": reading.dice,
                "State": _standing(reading, threshold),
            }
            for reading in readings
        ],
        column_config={"Jaccard": SCORE, "Dice": SCORE},
        key="readings",
        on_select=open_row,
        selection_mode="single-row",
    )
    st.caption("Worst first. Tick a row to see both outlines in the editor.")


def agreement_view(dataset: Dataset, settle: Callable[[int], None]) -> None:
    """`settle` opens an image's two readings in the editor."""
    readings = paired_readings(open_workspace(), dataset.id)
    threshold = disagreement_threshold()
    overall = agreement(readings, threshold)
    if overall is None:
        st.info(
            "No image has been read twice yet. Accept masks under **Review**, and have a "
            "colleague outline the same images under **Second reading**."
        )
        return
    summary, table = st.columns([1, 2.2], gap="large")
    with summary:
        left, right = st.columns(2)
        left.metric("Mean Jaccard", f"{overall.jaccard:.2f}", help=JACCARD)
        right.metric("Mean Dice", f"{overall.dice:.2f}", help=DICE)
        left.metric("Pairs of readings", f"{overall.count:,}")
        right.metric("Disagreements", f"{overall.disagreements:,}")
        if overall.jaccard_interval:
            st.caption(
                "95% interval of the mean Jaccard: {:.2f} to {:.2f}".format(
                    *overall.jaccard_interval
                )
            )
        st.slider(
            "Readers disagree below a Jaccard of",
            min_value=0.3,
            max_value=1.0,
            value=threshold,
            step=0.05,
            key="disagreement",
            on_change=lambda: st.session_state.update(_disagreement=st.session_state.disagreement),
        )
        if disputed := [r for r in readings if _standing(r, threshold) == "Disagree"]:
            label = f"Settle {overall.unsettled:,} disagreement{'s' * (overall.unsettled > 1)}"
            st.button(label, type="primary", on_click=settle, args=(disputed[0].image_id,))
        else:
            st.success("Nothing is left to settle.")
    with table:
        _reading_table(readings, settle)
        if len(pairs := agreement_by_readers(readings, threshold)) > 1:
            rows = [
                {
                    "Readers": " and ".join(pair),
                    "Images": a.count,
                    "Jaccard": a.jaccard,
                    "Dice": a.dice,
                }
                for pair, a in pairs.items()
            ]
            st.dataframe(rows, column_config={"Jaccard": SCORE, "Dice": SCORE})
