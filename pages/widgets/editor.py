"""Mounts the mask editor, whose code is in assets/editor and whose calls are in editor_routes."""

import hashlib
import threading

import streamlit as st

from core.errors import UserError
from core.paths import ASSETS
from core.segmentation.clicks import warm_up
from core.workflows.segmenting import METHODS
from core.workspace.datasets import Dataset
from core.workspace.queue import BLIND_LISTINGS, REVIEW_LISTINGS

from .context import open_workspace
from .selection import choose_image, chosen_image, no_images


@st.cache_resource(show_spinner=False)
def _warm_up_clicks() -> None:
    threading.Thread(target=warm_up, daemon=True).start()


def _follow_editor(key: str) -> None:
    """The editor changes image by itself; other pages should then show that image too."""
    try:
        choose_image(open_workspace().images.get(int(st.session_state[key].opened)))
    except UserError, TypeError:
        return


def mask_editor(dataset: Dataset, threshold: float, blind: bool, show: str = "open") -> None:
    workspace = open_workspace()
    image = chosen_image(dataset)
    if image is None:
        no_images("This dataset has no images.")
    # With no image chosen, the editor starts at the head of the queue.
    asked_for = st.query_params.get("image"), str(st.session_state.get("_image"))
    _warm_up_clicks()
    key = f"editor-{dataset.id}-{blind}"
    listings = BLIND_LISTINGS if blind else REVIEW_LISTINGS
    mount = st.components.v2.component(
        "mask_editor", js=(ASSETS / "editor" / "loader.js").read_text(encoding="utf-8")
    )
    mount(
        key=key,
        data={
            "workspace": hashlib.sha256(bytes(workspace.folder)).hexdigest()[:16],
            "dataset": dataset.id,
            "image": image.id if str(image.id) in asked_for and not blind else None,
            "blind": blind,
            "show": show,
            "percent": round(threshold * 100),
            "listings": {name: listing.title for name, listing in listings.items()},
            "labels": [] if blind else workspace.masks.queue.labels(dataset.id),
            "methods": {} if blind else METHODS,
        },
        on_opened_change=lambda: _follow_editor(key),
    )
