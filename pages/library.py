"""Bring datasets in, look through them, tidy them and send them out."""

from functools import partial

import streamlit as st

from pages.widgets.library_adding import add_images, import_report
from pages.widgets.library_checks import balance, duplicates
from pages.widgets.library_gallery import gallery
from pages.widgets.library_managing import dataset_menu, export_form
from pages.widgets.pictures import lazy_tabs
from pages.widgets.selection import chosen_dataset, dataset_picker

VIEWS = {
    "Images": gallery,
    "Classes and split": balance,
    "Duplicates": duplicates,
    "Add images": lambda _: add_images(),
    "Export": export_form,
}

if chosen_dataset() is None:
    st.title("Library")
    st.markdown("There are no images yet. Add your own, or start with a ready-made set.")
    import_report()
    add_images()
    st.stop()

heading, choice = st.columns([3, 2], vertical_alignment="bottom")
heading.title("Library")
with choice, st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
    dataset = dataset_picker()
    dataset_menu(dataset)
import_report()
if "library_next_view" in st.session_state:
    st.session_state.library_view = st.session_state.pop("library_next_view")
lazy_tabs({title: partial(view, dataset) for title, view in VIEWS.items()}, "library_view")
