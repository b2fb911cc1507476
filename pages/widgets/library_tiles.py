"""Thumbnails, and the dialog that one opens."""

from collections.abc import Sequence

import streamlit as st

from core.datasets.editing import delete_image, relabel
from core.imaging.arrays import size_of
from core.imaging.overlays import outline
from core.imaging.writing import jpeg_bytes
from core.workspace.images import ImageRecord

from .context import open_workspace
from .selection import open_page
from .text import plain

PARTS = {"train": "Training", "val": "Validation", "test": "Test", None: "Not split yet"}
REVIEWS = {
    "pending": "To review",
    "accepted": "Accepted",
    "rejected": "Rejected",
    "flagged": "Flagged",
    "failed": "Method failed",
    None: "No mask",
}
UNLABELLED = "Unlabelled"
# The name's button is stretched over its tile, so that a click on the picture opens it too.
STYLE = """<style>
[class*="st-key-tile-"] { position: relative; }
[class*="st-key-tile-"] img { aspect-ratio: 4 / 3; width: 100%; background: #8881; }
[class*="st-key-tile-"]:hover img { filter: brightness(1.07); }
[class*="st-key-tile-"] [data-testid="stElementToolbar"] { display: none; }
[class*="st-key-tile-"] [class*="st-key-open-"] { position: static; }
[class*="st-key-tile-"] [class*="st-key-open-"] button { min-height: 1.5rem; }
[class*="st-key-open-"] button::after { content: ""; position: absolute; inset: 0; z-index: 1; }
[class*="st-key-tile-"] p { font-size: 0.82rem; white-space: nowrap; overflow: hidden;
  text-overflow: ellipsis; }
</style>"""


def _picture(image: ImageRecord, longest: int, outlined: bool) -> bytes:
    workspace = open_workspace()
    pixels = workspace.images.pixels(image, longest)
    if outlined and image.mask_id:
        pixels = outline(pixels, workspace.masks.pixels(image.mask_id, size_of(pixels)))
    return jpeg_bytes(pixels, 88)


def class_input(dataset_id: int, current: str | None = None) -> str | None:
    classes = list(open_workspace().gallery.summary(dataset_id).classes)
    return st.selectbox(
        "Class",
        classes,
        classes.index(current) if current in classes else None,
        placeholder="Choose one, or type a new one",
        accept_new_options=True,
    )


@st.dialog("Image", width="large")
def _details(image: ImageRecord) -> None:
    workspace = open_workspace()
    left, right = st.columns([3, 2], gap="medium")
    left.image(_picture(image, 1024, True), plain(image.name), width="stretch", alt=image.stem)
    with right:
        with st.container(horizontal=True):
            for page in "examine", "segment", "correct":
                if st.button(page.title(), width="stretch"):
                    open_page(page, image)
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            label = class_input(image.dataset_id, image.label)
            if st.button("Save class", type="primary", disabled=label == image.label):
                relabel(workspace, image.dataset_id, [image.id], label or "")
                st.rerun()
        facts = {
            "Size": f"{image.width} × {image.height} pixels",
            "Split": PARTS[image.split] + ", shared with an earlier part" * image.leaked,
            "Review": REVIEWS[image.review],
            "Lesion": image.lesion_id,
            "Patient": image.patient_id,
            **{readable(name): value for name, value in image.metadata.items()},
        }
        rows = [f"**{plain(name)}** {plain(value)}" for name, value in facts.items() if value]
        st.container(height=260, border=False).markdown("  \n".join(rows))
        with st.popover("Delete image", icon=":material/delete:"):
            st.markdown("Its masks and reviews go with it. This cannot be undone.")
            if st.button("Delete for good", type="primary"):
                delete_image(workspace, image)
                st.rerun()


def readable(column: str) -> str:
    return column.replace("_", " ").capitalize()


def tiles(image_ids: Sequence[int], across: int, outlined: bool = True, key: str = "") -> None:
    images = [open_workspace().images.get(image_id) for image_id in image_ids]
    for start in range(0, len(images), across):
        row = zip(st.columns(across, gap="xsmall"), images[start : start + across], strict=False)
        for column, image in row:
            tile = column.container(key=f"tile-{key}{image.id}", gap=None)
            tile.image(_picture(image, 256, outlined), width="stretch", alt=image.stem)
            opened = tile.button(plain(image.stem), f"open-{key}{image.id}", type="tertiary")
            notes = [image.label or UNLABELLED, *([PARTS[image.split]] if image.split else [])]
            tile.caption(plain(" · ".join(notes)))
            if opened:
                _details(image)


def page_of(count: int, each: int, key: str) -> slice:
    """Shows the page numbers, if there is more than one page."""
    pages = -(-count // each)
    page = st.pagination(pages, key=f"{key}-{pages}") if pages > 1 else 1
    return slice((page - 1) * each, page * each)
