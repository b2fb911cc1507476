"""A dataset's images, a page at a time, with filters beside them."""

import streamlit as st

from core.datasets.editing import relabel
from core.workspace.datasets import Dataset
from core.workspace.gallery import Filter, Summary

from .context import open_workspace
from .library_tiles import PARTS, REVIEWS, UNLABELLED, class_input, tiles
from .pictures import page_of
from .text import counted, plain, readable

ACROSS, DOWN = 5, 3


def _choices(title: str, names: dict[str | None, str], dataset: Dataset) -> tuple[str | None, ...]:
    # A widget's own None means that nothing is chosen.
    options = {value or "": name for value, name in names.items()}
    key = f"filter-{title}-{dataset.id}"
    chosen = st.multiselect(
        title, options, format_func=options.__getitem__, placeholder="All", key=key
    )
    return tuple(value or None for value in chosen)


def _field(dataset: Dataset) -> tuple[str, str] | None:
    fields = open_workspace().gallery.fields(dataset.id)
    if not fields:
        return None
    name = st.selectbox("Metadata", fields, None, readable, placeholder="Choose a column")
    if name is None:
        return None
    title = plain(readable(name))
    value = (
        st.selectbox(title, fields[name], None, placeholder="All")
        if fields[name]
        else st.text_input(title, placeholder="Its exact value").strip()
    )
    return (name, value) if value else None


def _filters(dataset: Dataset, summary: Summary) -> Filter:
    classes: dict[str | None, str] = {label: label for label in summary.classes}
    return Filter(
        name=st.text_input("Name", placeholder="Any", key=f"filter-name-{dataset.id}").strip(),
        labels=_choices("Class", classes | {None: UNLABELLED}, dataset),
        splits=_choices("Split", PARTS, dataset),
        reviews=_choices("Review state", REVIEWS, dataset),
        field=_field(dataset),
    )


@st.dialog("Relabel")
def _relabel(dataset: Dataset, image_ids: list[int]) -> None:
    st.markdown("This changes every image that the filters show, on all pages.")
    label = class_input(dataset.id)
    if st.button(f"Relabel {counted(len(image_ids))}", type="primary", disabled=not label):
        relabel(open_workspace(), dataset.id, image_ids, label or "")
        st.rerun()


@st.fragment
def _pages(image_ids: list[int], caption: str, outlined: bool, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(caption, width="stretch")
        shown = page_of(len(image_ids), ACROSS * DOWN, key)
    if not image_ids:
        st.info("No image passes these filters.")
    tiles(image_ids[shown], ACROSS, outlined)


def _offer_proposals(dataset: Dataset) -> None:
    hint = "The U-Net outlines each image, for you to review."
    if st.button("Propose masks", help=hint, icon=":material/gesture:"):
        from core.workflows.proposing import launch

        run = launch(open_workspace(), dataset, "unet")
        st.session_state.pop("library_report", None)
        st.switch_page("pages/runs.py", query_params={"run": str(run.id)})


def gallery(dataset: Dataset) -> None:
    workspace = open_workspace()
    summary = workspace.gallery.summary(dataset.id)
    if not summary.images:
        st.info("This dataset has no images. Bring some in under Add images.")
        return
    side, main = st.columns([1, 4], gap="medium")
    with side:
        if summary.masks < summary.images:
            _offer_proposals(dataset)
        wanted = _filters(dataset, summary)
        outlined = st.toggle("Mask outlines", True, disabled=not summary.masks)
        image_ids = workspace.gallery.matching(dataset.id, wanted)
        if st.button("Relabel these", icon=":material/label:", disabled=not image_ids):
            _relabel(dataset, image_ids)
    whole = f"{counted(summary.images)}, {summary.masks:,} with masks"
    caption = whole if wanted == Filter() else f"{len(image_ids):,} of {counted(summary.images)}"
    with main:
        _pages(image_ids, caption, outlined, f"page-{dataset.id}-{hash(wanted)}")
