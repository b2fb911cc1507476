"""What to know before training: class balance, the split, leaks and duplicates."""

from html import escape

import streamlit as st

from core.datasets.splits import find_duplicates_and_leaks, settle
from core.workspace.datasets import Dataset
from core.workspace.gallery import Filter, Summary

from .context import open_workspace
from .library_tiles import PARTS, UNLABELLED, tiles
from .pictures import page_of
from .text import counted

_COLOURS = {"train": "#0072B2", "val": "#56B4E9", "test": "#E69F00", None: "#999999"}
_MOST_CLASSES, _MOST_COPIES, _GROUPS = 30, 6, 6


def _refresh(dataset: Dataset) -> None:
    with st.spinner("Looking for duplicates"):
        find_duplicates_and_leaks(open_workspace(), dataset.id)


def _chart(summary: Summary) -> None:
    import plotly.graph_objects as go

    sizes = dict([*summary.classes.items(), (None, summary.unlabelled)])
    labels = sorted(filter(sizes.get, sizes), key=lambda label: -sizes[label])[:_MOST_CLASSES]
    names = [f"{escape(label or UNLABELLED)}  ({sizes[label]:,})" for label in labels]
    figure = go.Figure()
    for part, title in PARTS.items():
        if any(counts := [summary.balance.get((label, part), 0) for label in labels]):
            figure.add_bar(
                x=counts, y=names, name=title, orientation="h", marker_color=_COLOURS[part]
            )
    figure.update_layout(
        barmode="stack",
        height=110 + 42 * len(labels),
        margin={"t": 30, "b": 40, "l": 0, "r": 0},
        legend={"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        showlegend=True,
        xaxis_title="Images",
        yaxis={"autorange": "reversed", "type": "category"},
    )
    st.plotly_chart(figure, config={"displayModeBar": False})


def balance(dataset: Dataset) -> None:
    workspace = open_workspace()
    _refresh(dataset)
    summary = workspace.gallery.summary(dataset.id)
    chart, side = st.columns([3, 2], gap="large")
    with chart:
        st.subheader("Class balance")
        _chart(summary)
    with side:
        st.subheader("Split")
        for column, part in zip(st.columns(3), ("train", "val", "test"), strict=True):
            column.metric(PARTS[part], f"{summary.splits.get(part, 0):,}")
        st.caption(
            "Your own split is kept. Missing parts are made when you first train, with each class "
            "in proportion and every lesion, patient and duplicate on one side. They never change."
        )
        unfinished = len(summary.splits) < 3 or sum(summary.splits.values()) < summary.images
        if unfinished and st.button("Make the split now"):
            with st.spinner("Splitting"):
                settle(workspace, dataset.id)
            st.rerun()
    if summary.leaked:
        st.warning(
            f"**The split leaks.** Validation and test hold {counted(summary.leaked)} whose "
            "lesion, patient or picture is in an earlier part too. Those in test are left out "
            "of test scores."
        )
        leaked = workspace.gallery.matching(dataset.id, Filter(leaked=True))
        tiles(leaked[page_of(len(leaked), 14, f"leaks-{dataset.id}")], 7, False, "leaks")


def duplicates(dataset: Dataset) -> None:
    _refresh(dataset)
    groups = open_workspace().gallery.duplicate_groups(dataset.id)
    if not groups:
        st.info("No duplicates. Renamed, resized, recompressed and cropped copies were looked for.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"{counted(len(groups), 'group')} of copies or near-identical shots. "
            "Training never uses the twin of a held-out image. Open one to delete it.",
            width="stretch",
        )
        shown = groups[page_of(len(groups), _GROUPS, f"groups-{dataset.id}")]
    for start in range(0, len(shown), 3):
        for column, group in zip(st.columns(3), shown[start : start + 3], strict=False):
            with column.container(border=True):
                tiles(group[:_MOST_COPIES], 2, False, f"twins{group[0]}")
                if len(group) > _MOST_COPIES:
                    st.caption(f"And {len(group) - _MOST_COPIES:,} more.")
