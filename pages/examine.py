"""The home page: one image, and every result for it."""

import streamlit as st

from core.datasets.importing import import_uploads
from core.datasets.samples import add_samples
from pages.widgets.class_probabilities import class_probabilities
from pages.widgets.context import open_workspace
from pages.widgets.selection import (
    choose_dataset,
    choose_image,
    chosen_dataset,
    image_header,
    open_page,
)
from pages.widgets.text import plain, progress_bar, research_notice
from pages.widgets.unet_view import unet_view

workspace = open_workspace()


def uploader() -> None:
    # A new key empties the uploader once its files are in the workspace.
    key = f"examine_upload_{st.session_state.setdefault('examined', 0)}"
    files = st.file_uploader("Examine your own image", accept_multiple_files=True, key=key)
    if not files:
        return
    with progress_bar("Reading") as progress:
        uploads = [(file.name, file.getvalue()) for file in files]
        report = import_uploads(workspace, "Uploads", uploads, progress)
    for skipped in report.skipped:
        st.toast(
            plain(f"{skipped.file}: {skipped.reason}"), icon=":material/error:", duration="long"
        )
    if report.image_ids:
        choose_image(workspace.images.get(report.image_ids[0]))
        st.session_state.examined += 1
        st.rerun()


if chosen_dataset() is None:
    with st.columns([1, 2, 1])[1]:
        st.space()
        st.title("Outline a skin lesion")
        st.markdown(
            "Drop in a dermoscopy image to get its mask at once. Images stay on this machine."
        )
        uploader()
        with st.container(horizontal=True):
            wants_samples = st.button("Try synthetic samples", type="primary")
            if st.button("Import a dataset"):
                st.switch_page("pages/library.py")
        if wants_samples:
            with progress_bar("Drawing samples") as progress:
                choose_dataset(add_samples(workspace, progress).id)
            st.rerun()
        research_notice()
else:
    _, image = image_header("Examine")
    with unet_view(image, with_rules=False):
        if st.button("Step through HMB-MAS", icon=":material/gesture:", type="tertiary"):
            open_page("segment", image)
        class_probabilities(image)
        uploader()
        research_notice()
