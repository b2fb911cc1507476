"""The ways of bringing images in, and the report that each ends with."""

from collections.abc import Callable
from typing import NoReturn

import streamlit as st

from core.datasets.importing import Report, import_path, import_uploads
from core.datasets.label_columns import NO_LABELS, AmbiguousLabels
from core.datasets.samples import add_samples
from core.errors import UserError
from core.progress import Progress
from core.workspace.datasets import Dataset

from .context import open_workspace
from .library_managing import typed_path
from .selection import choose_dataset
from .text import counted, plain, progress_bar

_SOURCES = ["Upload files", "Upload a folder", "Path on this computer", "Search the ISIC Archive"]
_LABEL_LEVELS = {"diagnosis_1": "Benign or malignant", "diagnosis_3": "Diagnosis"}


def _show(dataset: Dataset, report: Report | None = None) -> NoReturn:
    st.session_state.update(library_report=report, library_next_view="Images")
    st.session_state.library_imports = st.session_state.get("library_imports", 0) + 1
    choose_dataset(dataset.id)
    st.rerun()


def _run(bring: Callable[[Progress], Report]) -> NoReturn:
    with progress_bar("Starting") as progress:
        report = bring(progress)
    if report.dataset and not report.failure:
        _show(report.dataset, report)
    st.session_state.library_report = report
    st.rerun()


def import_report() -> None:
    report: Report | None = st.session_state.get("library_report")
    if report is None:
        return
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            said = [
                f"**{counted(report.added)} and {counted(report.masks_added, 'mask')} came in.**"
            ]
            if known := len(report.image_ids) + report.described - report.added:
                said.append(f"Already there: {counted(known)}.")
            if columns := {name: None for names in report.label_columns.values() for name in names}:
                said.append(plain(f"Class columns: {', '.join(columns)}."))
            if report.dataset and open_workspace().gallery.summary(report.dataset.id).leaked:
                said.append("The split leaks: see Classes and split.")
            st.markdown(
                plain(report.failure) if report.failure else " ".join(said), width="stretch"
            )
            st.button("Dismiss", on_click=st.session_state.pop, args=("library_report", None))
        skipped = [{"File": item.file, "Why": item.reason} for item in report.skipped]
        for title, rows in {
            "Skipped": skipped,
            "Labels that found no image": [{"Row": name} for name in report.labels_without_image],
            "Masks that found no image": [{"File": name} for name in report.masks_without_image],
        }.items():
            if rows:
                with st.expander(f"{title} ({len(rows):,})", expanded=len(rows) <= 3):
                    st.dataframe(rows, hide_index=True)


def _import_asking(bring: Callable[[Progress, str | None], Report], about: object) -> None:
    """The Import button. Where a sheet is ambiguous, shows it and asks, until `about` changes."""
    asked_about, question = st.session_state.get("library_question", (None, None))
    column = None
    if question and asked_about == about:
        st.info(plain(f"Which column of {question.sheet} holds the class?"))
        st.dataframe(question.preview, hide_index=True)
        column = st.selectbox(
            "Class column",
            [*question.candidates, NO_LABELS],
            format_func=lambda name: "None of them" if name == NO_LABELS else name,
        )
    if st.button("Import", type="primary"):
        try:
            _run(lambda progress: bring(progress, column))
        except AmbiguousLabels as error:
            st.session_state.library_question = about, error
            st.rerun()
        except UserError as error:
            st.error(plain(error))


def _name_input() -> str:
    known = [dataset.name for dataset in open_workspace().datasets.all() if not dataset.synthetic]
    key = st.session_state.get("library_imports", 0)
    left, right = st.columns(2) if known else (st.container(), None)
    chosen = right and right.selectbox(
        "Or add to", known, None, key=f"add-to-{key}", placeholder="An existing dataset"
    )
    typed = left.text_input(
        "New dataset's name", placeholder="Optional", key=f"name-{key}", disabled=bool(chosen)
    )
    return chosen or typed.strip()


def _upload(name: str, folder: bool) -> None:
    files = st.file_uploader(
        "A folder, with all that is in it" if folder else "Images, masks, label sheets or zips",
        accept_multiple_files="directory" if folder else True,
        key=f"upload-{folder}-{st.session_state.get('library_imports', 0)}",
    )

    def bring(progress: Progress, column: str | None) -> Report:
        if not files:
            raise UserError("Choose some files first.")
        contents = [(file.name, file.getvalue()) for file in files]
        chosen = name or _suggested_name([file.name for file in files])
        return import_uploads(open_workspace(), chosen, contents, progress, label_column=column)

    _import_asking(bring, [file.file_id for file in files])


def _suggested_name(names: list[str]) -> str:
    first = names[0]
    if "/" in first:
        return first.partition("/")[0]
    return first[:-4] if len(names) == 1 and first.lower().endswith(".zip") else "My images"


def _from_path(name: str) -> None:
    source = st.text_input("Folder or zip", placeholder="~/Downloads/archive.zip")
    left, right = st.columns(2)
    sheet = left.text_input("Label sheet, if it lies elsewhere")
    masks = right.text_input("Masks, if they lie elsewhere")

    def bring(progress: Progress, column: str | None) -> Report:
        if not source.strip():
            raise UserError("Give the path of a folder or a zip first.")
        return import_path(
            open_workspace(),
            name or typed_path(source).name.removesuffix(".zip"),
            typed_path(source),
            progress,
            labels=[typed_path(sheet)] if sheet.strip() else [],
            label_column=column,
            masks=typed_path(masks) if masks.strip() else None,
        )

    _import_asking(bring, (source, sheet))


def _online(action: Callable[[], None]) -> None:
    from core.datasets.archive_client import Offline

    try:
        action()
    except Offline as error:
        st.warning(f"{error} The synthetic samples need no network.")
    except UserError as error:
        st.error(plain(error))


def _from_archive(name: str) -> None:
    from core.datasets.archive import download
    from core.datasets.archive_client import ArchiveClient, Search

    query = st.text_input("Search", "diagnosis_3:Melanoma* AND image_type:dermoscopic")
    left, middle, right = st.columns(3)
    search = Search(query, left.text_input("Collections", placeholder="All; 212 is HAM10000"))
    limit = middle.number_input("Most images", 1, 100_000, 100, 50)
    level = right.selectbox("Class", _LABEL_LEVELS, format_func=_LABEL_LEVELS.__getitem__)
    with st.container(horizontal=True):
        searching, fetching = st.button("Search"), st.button("Download", type="primary")

    def preview() -> None:
        with st.spinner("Searching the ISIC Archive"):
            count, images = ArchiveClient().search(search, min(limit, 100))
        st.caption(f"{count:,} images match, oldest first. Each keeps its licence and attribution.")
        rows = [{key.title(): value for key, value in i.brief.items()} for i in images]
        st.dataframe(rows, hide_index=True, height=220)

    def fetch(progress: Progress) -> Report:
        return download(open_workspace(), name or "ISIC Archive", search, limit, level, progress)

    if searching:
        _online(preview)
    if fetching:
        _online(lambda: _run(fetch))


def _ready_made() -> None:
    with st.container(border=True):
        st.subheader("ISIC starter set")
        st.caption("About 60 real, public-domain images of six diagnoses. Needs the internet.")
        if st.button("Download the starter set", icon=":material/cloud_download:"):
            from core.datasets.archive import download_starter_set

            _online(lambda: _run(lambda progress: download_starter_set(open_workspace(), progress)))
    with st.container(border=True):
        st.subheader("Synthetic samples")
        st.caption("60 drawn lesions with true masks, hair and vignettes. They are not medical.")
        if st.button("Try synthetic samples", icon=":material/science:"):
            with progress_bar("Drawing synthetic lesions") as progress:
                dataset = add_samples(open_workspace(), progress)
            _show(dataset)


def add_images() -> None:
    own, ready = st.columns([2, 1], gap="medium")
    with ready:
        _ready_made()
    with own.container(border=True):
        source = st.segmented_control(
            "From", _SOURCES, default=_SOURCES[0], required=True, label_visibility="collapsed"
        )
        name = _name_input()
        if source == "Search the ISIC Archive":
            _from_archive(name)
            return
        if source == "Path on this computer":
            _from_path(name)
        else:
            _upload(name, folder=source == "Upload a folder")
        st.caption(
            "JPEG, PNG, BMP, TIFF, WebP, HEIC or DICOM. Class folders, train and test folders, "
            "masks, CSV or XLSX labels, COCO and CVAT are read as they are."
        )
