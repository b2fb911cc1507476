"""Showing images and their outlines."""

import cv2
import streamlit as st

from core.imaging.arrays import Array, Image, resize
from core.imaging.overlays import Colour
from core.imaging.writing import jpeg_bytes
from core.workflows.stepping import LIVE_SIDE
from core.workspace.images import ImageRecord

from .context import open_workspace


def at_side(pixels: Array, side: int) -> Array:
    """Scaled up or down to `side` across, so that an outline drawn on it is as crisp as any."""
    scale = side / max(pixels.shape[:2])
    return resize(
        pixels, (max(1, round(pixels.shape[1] * scale)), max(1, round(len(pixels) * scale)))
    )


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs={ImageRecord: lambda i: i.file})
def large_picture(image: ImageRecord) -> Image:
    return at_side(open_workspace().images.pixels(image, LIVE_SIDE), LIVE_SIDE)


def picture(pixels: Array, alt: str, caption: str | None = None) -> None:
    """A colour or grey array, as wide as its place. `caption` is Markdown."""
    colour = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    st.image(jpeg_bytes(colour), caption, "stretch", alt=alt, output_format="JPEG")


def legend(entries: dict[str, Colour]) -> None:
    """The keys are the product's own words, never a user's."""
    st.html(
        "".join(
            f'<span class="legend"><i style="background: rgb{colour}"></i>{name}</span>'
            for name, colour in entries.items()
        )
    )
