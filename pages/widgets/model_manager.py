"""Choosing, renaming, deleting, exporting and importing models, and the class table."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import streamlit as st

from core.datasets.classes import AKIEC_NOTE, USUAL, ClassTable, Meaning
from core.errors import UserError
from core.networks.model_file import SUFFIX
from core.workflows.model_sharing import import_model, use_model
from core.workflows.models import in_use, model_path, model_tasks, model_title
from core.workspace.models import SHIPPED

from .context import open_workspace
from .pictures import lazy_tabs
from .selection import chosen_dataset
from .text import plain

MOST_MB = 1000


def _one_model() -> None:
    workspace = open_workspace()
    tasks = model_tasks(workspace)
    name = st.selectbox("Manage", tasks, format_func=lambda n: f"{model_title(n)} ({tasks[n]})")
    path, default = model_path(workspace, name), name == in_use(workspace, tasks[name])
    with st.container(horizontal=True):
        label = "In use" if default else "Use from now on"
        hint = "Examine and the command line use it unless told otherwise."
        st.button(label, help=hint, disabled=default, on_click=use_model, args=(workspace, name))
        size = f"Export, {path.stat().st_size / 1e6:.0f} MB"
        st.download_button(size, path.read_bytes, f"{name}{SUFFIX}", on_click="ignore")
    if name in SHIPPED.values():
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        new_name = st.text_input("Name", name, 100)
        if st.button("Rename") and new_name != name:
            workspace.models.rename(name, new_name)
            st.query_params["model"] = new_name
            st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        sure = st.checkbox(f"Delete {plain(name)} for good")
        if st.button("Delete", disabled=not sure):
            workspace.models.delete(name)
            st.rerun()


def _importing() -> None:
    file = st.file_uploader("A model file", SUFFIX, max_upload_size=MOST_MB)
    if file is None:
        st.caption("A model file holds numbers and a list of layers. Opening one runs no code.")
        return
    name = st.text_input("Call it", f"{PurePath(file.name).stem[:80]} (imported)", 100)
    if st.button("Import", type="primary"):
        import_model(open_workspace(), name, file.getvalue())
        st.query_params["model"] = name
        st.rerun()


def _class_table() -> None:
    table = ClassTable(open_workspace())
    classes = open_workspace().gallery.summary(one.id).classes if (one := chosen_dataset()) else {}
    if unknown := [name for name in classes if not table.get(name)]:
        ask_about_classes(unknown, "own")
    st.caption(f"This lets a model be scored on classes that it names differently. {AKIEC_NOTE}")
    rows: list[dict[str, Any]] = [
        {"Name": n, "Shown as": m.title, "Malignant": m.malignant}
        for n, m in table.meanings.items()
    ]
    edited = st.data_editor(rows, disabled=["Name"], height=300)
    if st.button("Save changes", disabled=edited == rows):
        for row in (row for row in edited if row not in rows):
            table.define(
                row["Name"], Meaning(row["Shown as"] or row["Name"], bool(row["Malignant"]))
            )
        st.rerun()


@st.dialog("Models and classes", width="medium", on_dismiss="rerun")
def _dialog() -> None:
    try:
        lazy_tabs(
            {"Models": _one_model, "Import": _importing, "Class table": _class_table}, "managing"
        )
    except UserError as error:
        st.error(plain(error))


def model_manager() -> None:
    if st.button("Manage", icon=":material/settings:", width="stretch"):
        _dialog()


def ask_about_classes(names: Sequence[str], key: str = "meanings") -> None:
    options = {meaning.title: f"Another name for {meaning.title.lower()}" for meaning in USUAL}
    options |= {"Benign": "A benign class of its own", "Malignant": "A malignant class of its own"}
    with st.form(key):
        st.markdown("The class table does not know these names. What does each mean?")
        answers = {
            name: st.selectbox(plain(name), options, None, options.__getitem__, f"{key}-{name}")
            for name in names[:50]
        }
        if st.form_submit_button("Save to the class table", type="primary"):
            for name, other in answers.items():
                if other:
                    ClassTable(open_workspace()).define_as(name, other)
            st.rerun()
