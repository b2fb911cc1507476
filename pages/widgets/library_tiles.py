"""Thumbnails, and the dialog that one opens."""

from collections.abc import Sequence

import streamlit as st

from core.datasets.editing import relabel
from core.imaging.arrays import Image, size_of
from core.imaging.overlays import outline
from core.memory import pixel_cache
from core.workspace import Workspace
from core.workspace.images import ImageRecord

from .context import open_workspace
from .pictures import large_picture, picture
from .selection import open_page
from .text import plain, readable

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
_STYLE = """
[class*="st-key-grid_library"] { display: grid; gap: 0.5rem;
  grid-template-columns: repeat(var(--across), minmax(0, 1fr)); }
[class*="st-key-tile_library"] img { aspect-ratio: 4 / 3; width: 100%; background: #8881; }
[class*="st-key-tile_library"] [data-testid="stElementToolbar"] { display: none; }
[class*="st-key-tile_library"] button * { display: block; width: 100%; text-align: left;
  white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
[class*="st-key-tile_library"] button em { font-style: normal; opacity: 0.7; }
"""


def _outlined(workspace: Workspace, pixels: Image, mask_id: int | None) -> Image:
    if mask_id is None:
        return pixels
    return outline(pixels, workspace.masks.pixels(mask_id, size_of(pixels)))


@pixel_cache(60)
def _thumbnail(workspace: Workspace, image_id: int, mask_id: int | None) -> Image:
    pixels = workspace.images.pixels(workspace.images.get(image_id), 256)
    return _outlined(workspace, pixels, mask_id)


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
    with left:
        shown = _outlined(workspace, large_picture(image), image.mask_id)
        picture(shown, image.stem, plain(image.name))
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
        rows = [f"**{plain(name)}:** {plain(value)}" for name, value in facts.items() if value]
        st.container(height=260, border=False).markdown("  \n".join(rows))
        with st.popover("Delete image", icon=":material/delete:"):
            st.markdown("Its masks and reviews go with it. This cannot be undone.")
            if st.button("Delete for good", type="primary"):
                workspace.images.delete(image)
                st.rerun()


def tiles(image_ids: Sequence[int], across: int, outlined: bool = True, key: str = "") -> None:
    images = [open_workspace().images.get(image_id) for image_id in image_ids]
    st.html(f"<style>.st-key-grid_library-{key} {{ --across: {across}; }}{_STYLE}</style>")
    # Tiles are keyed by place, so that turning a page changes their content and builds nothing.
    grid = st.container(key=f"grid_library-{key}")
    for place, image in enumerate(images):
        pixels = _thumbnail(open_workspace(), image.id, image.mask_id if outlined else None)
        notes = [image.label or UNLABELLED, *([PARTS[image.split]] if image.split else [])]
        label = f"{plain(image.stem)} *{plain(' · '.join(notes))}*"
        with grid.container(key=f"tile_library-{key}-{place}", gap=None):
            picture(pixels, image.stem)
            opened = st.button(label, f"open-{key}-{place}", type="tertiary", width="stretch")
        if opened:
            _details(image)
