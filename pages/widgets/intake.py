"""The ways to bring one image to the Examine page: a file, the camera, or a sample."""

from collections.abc import Sequence
from datetime import datetime

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.datasets.importing import import_uploads
from core.datasets.samples import add_samples
from core.errors import UserError
from core.imaging.writing import jpeg_bytes
from core.workflows.room import UPLOAD_MB
from core.workspace.images import ImageRecord

from . import shelf
from .context import open_workspace, owners_workspace, visitor
from .pictures import page_of, picture, tiles
from .selection import choose_dataset, choose_image
from .text import plain, progress_bar

UPLOADS = "Uploads"
VISITORS_SAMPLES, PER_PAGE = 6, 12


def _complain(file: str, reason: object) -> None:
    st.toast(plain(f"{file}: {reason}"), icon=":material/error:", duration="long")


def _stored(files: Sequence[tuple[str, bytes]]) -> ImageRecord | None:
    """The first that could be read."""
    if guest := visitor():
        try:
            return guest.add_image(UPLOADS, *files[0])
        except UserError as error:
            _complain(files[0][0], error)
            return None
    workspace = open_workspace()
    report = import_uploads(workspace, UPLOADS, files)
    for skipped in report.skipped:
        _complain(skipped.file, skipped.reason)
    return workspace.images.get(report.image_ids[0]) if report.image_ids else None


def _receive(key: str) -> None:
    given, session = st.session_state[key], get_script_run_ctx()
    uploads = [one for one in (given if isinstance(given, list) else [given]) if one]
    if not (uploads and session):
        return
    files = [(upload.name, upload.getvalue()) for upload in uploads]
    if key.startswith("camera"):
        files = [(f"camera {datetime.now():%Y-%m-%d %H.%M.%S}.jpg", files[0][1])]
        st.session_state.use_camera = False
    st.session_state.examined += 1  # a new key empties the widget
    for upload in uploads:  # Streamlit would hold each in memory until the tab closes
        session.uploaded_file_mgr.remove_file(session.session_id, upload.file_id)  # type: ignore[attr-defined]
    if image := _stored(files):
        choose_image(image)


def _key(kind: str) -> str:
    return f"{kind}_{st.session_state.setdefault('examined', 0)}"


def uploader() -> None:
    key, guest = _key("upload"), visitor()
    st.file_uploader(
        "Examine your own image",
        accept_multiple_files=not guest,
        key=key,
        on_change=_receive,
        args=(key,),
        max_upload_size=UPLOAD_MB if guest else None,
        label_visibility="collapsed",
    )


def camera() -> None:
    opened = st.popover(
        "Camera", icon=":material/photo_camera:", key="use_camera", on_change="rerun"
    )
    if opened.open:
        key = _key("camera")
        opened.camera_input("Take a photo", key, on_change=_receive, args=(key,), width=420)
        opened.caption("On a phone, use Upload, which offers its camera.")


def samples(primary: bool = False) -> None:
    if not st.button("Try synthetic samples", type="primary" if primary else "secondary"):
        return
    if guest := visitor():
        choose_dataset(add_samples(guest.workspace, count=VISITORS_SAMPLES).id)
    else:
        with progress_bar("Drawing samples") as progress:
            choose_dataset(add_samples(open_workspace(), progress).id)
    st.rerun()


@st.dialog("The presenter's images", width="large")
def _pick_published() -> None:
    guest, dataset, images = visitor(), shelf.published(), owners_workspace().images
    if not (guest and dataset and (count := images.count(dataset.id))):
        return
    first = page_of(count, PER_PAGE, "published").start
    for image, place in zip(images.of(dataset.id, first, PER_PAGE), tiles(4), strict=False):
        with place.container(gap="xxsmall", key=f"tile_{image.id}"):
            picture(images.pixels(image, 256), image.stem)
            if st.button(plain(image.stem), key=f"published_{image.id}", type="tertiary"):
                copy = image.name, jpeg_bytes(images.pixels(image), 98)
                choose_image(guest.add_image(dataset.name, *copy, dataset.synthetic))
                st.rerun()


def published_images() -> None:
    if visitor() and shelf.published() and st.button("The presenter's images"):
        _pick_published()
