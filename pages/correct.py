"""Correct and review masks, read them a second time, and settle disagreements."""

import streamlit as st

from pages.widgets.context import open_workspace
from pages.widgets.editor import mask_editor
from pages.widgets.review_agreement import agreement_view, disagreement_threshold
from pages.widgets.selection import choose_image, chosen_dataset, dataset_picker


def settle(image_id: int) -> None:
    choose_image(open_workspace().images.get(image_id))
    st.session_state.update(view="Review", settling=True)


if chosen_dataset() is None:
    st.title("Correct")
    dataset_picker()
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Correct")
    view = st.segmented_control(
        "View",
        ["Review", "Second reading", "Agreement"],
        default="Review",
        required=True,
        key="view",
        bind="query-params",
        label_visibility="collapsed",
    )
    with st.container(width=260):
        dataset = dataset_picker()

if view == "Agreement":
    agreement_view(dataset, settle)
else:
    show = "disputed" if st.session_state.pop("settling", False) else "open"
    mask_editor(dataset, disagreement_threshold(), view == "Second reading", show)
