"""Renaming, deleting and exporting a dataset."""

import os
import re
from pathlib import Path

import streamlit as st

from core.errors import UserError
from core.workspace.datasets import Dataset

from .context import open_workspace
from .text import counted, plain, progress_bar

_FORMATS = {
    "isic": ("ISIC", "A black and white PNG for each mask"),
    "coco": ("COCO", "One JSON file, with exact run-length masks"),
    "cvat": ("CVAT", "Segmentation mask 1.1, coloured by class"),
}


def typed_path(text: str) -> Path:
    """File managers copy a path with quotes round it."""
    return Path(os.path.expanduser(text.strip().strip("\"'")))  # noqa: PTH111  (Path's raises)


@st.dialog("Rename dataset")
def _rename(dataset: Dataset) -> None:
    with st.form("rename", border=False):
        name = st.text_input("New name", dataset.name)
        if st.form_submit_button("Rename", type="primary"):
            try:
                open_workspace().datasets.rename(dataset.id, name)
            except UserError as error:
                st.error(plain(error))
            else:
                st.rerun()


@st.dialog("Delete dataset")
def _delete(dataset: Dataset) -> None:
    workspace = open_workspace()
    st.markdown(
        f"Delete **{plain(dataset.name)}**, with its {counted(workspace.images.count(dataset.id))} "
        "and all their masks and reviews? This cannot be undone. Trained models stay, and so do "
        "the files that you imported from."
    )
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary"):
            with st.spinner("Deleting"):
                workspace.datasets.delete(dataset.id)
            st.session_state.pop("library_report", None)
            st.rerun()
        if st.button("Keep it"):
            st.rerun()


def dataset_menu(dataset: Dataset) -> None:
    if st.button("Rename", "rename-dataset"):
        _rename(dataset)
    if st.button("Delete", "delete-dataset"):
        _delete(dataset)


def export_form(dataset: Dataset) -> None:
    from core.datasets.exporting import Format, export_dataset, export_zip

    workspace = open_workspace()
    choice, download, folder = st.columns(3, gap="medium")
    formats: list[Format] = ["isic", "coco", "cvat"]
    format = choice.radio(
        "Format",
        formats,
        format_func=lambda name: _FORMATS[name][0],
        captions=[caption for _, caption in _FORMATS.values()],
    )
    with download.container(border=True, height="stretch"):
        st.subheader("Download")
        st.caption("One zip file, for datasets of up to 2 GB.")
        if st.button("Prepare the zip", type="primary"):
            with progress_bar("Exporting") as progress:
                data = export_zip(workspace, dataset, format, progress)
            stem = re.sub(r"\W+", "-", dataset.name).strip("-") or "dataset"
            label = f"Download {len(data) / 1e6:,.1f} MB"
            name = f"{stem}-{format}.zip"
            st.download_button(label, data, name, on_click="ignore", icon=":material/download:")
    with folder.form("export", height="stretch"):
        st.subheader("Save on this computer")
        path = st.text_input("New folder or zip file", placeholder="~/Desktop/export")
        if st.form_submit_button("Save"):
            if not typed_path(path).is_absolute():
                raise UserError("Give the full path of the folder to save in.")
            with progress_bar("Exporting") as progress:
                export_dataset(workspace, dataset, format, typed_path(path), progress)
            st.success(plain(f"Saved in {typed_path(path)}."))
    st.caption(
        "Every format holds the upright images, each one's current mask, and a sheet of labels, "
        "split, review state and your other columns. The images lose their GPS, EXIF and DICOM "
        "fields; file names and your own columns stay as they are."
    )
