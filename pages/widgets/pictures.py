"""Showing images, charts and downloads, and laying them out."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import cv2
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.imaging.arrays import Array, Image, resize
from core.imaging.overlays import Colour
from core.imaging.writing import jpeg_address, jpeg_bytes
from core.memory import pixel_cache
from core.workflows.stepping import LIVE_SIDE
from core.workspace import Workspace
from core.workspace.images import ImageRecord

from .context import open_workspace, visitor


def at_side(pixels: Array, side: int) -> Array:
    """Scaled up or down to `side` across, so that an outline drawn on it is as crisp as any."""
    scale = side / max(pixels.shape[:2])
    return resize(
        pixels, (max(1, round(pixels.shape[1] * scale)), max(1, round(len(pixels) * scale)))
    )


@pixel_cache(8)
def _large_picture(workspace: Workspace, image_id: int) -> Image:
    return at_side(workspace.images.pixels(workspace.images.get(image_id), LIVE_SIDE), LIVE_SIDE)


def large_picture(image: ImageRecord) -> Image:
    return _large_picture(open_workspace(), image.id)


def picture(pixels: Array, alt: str, caption: str | None = None, inline: bool = False) -> None:
    """A colour or grey array, as wide as its place. `caption` is Markdown.

    `inline` sends it with the page, which spares a picture that follows a slider one request.
    """
    colour = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    st.image(
        (jpeg_address if inline else jpeg_bytes)(colour),
        caption,
        "stretch",
        alt=alt,
        output_format="JPEG",
    )


def download(label: str, make: Callable[[], bytes], name: str, **options: Any) -> None:
    """Made on the click. A visitor's file is made now, or the gate could not tell whose it is."""
    st.download_button(label, make() if visitor() else make, name, on_click="ignore", **options)


def legend(entries: dict[str, Colour]) -> None:
    """The keys are the product's own words, never a user's."""
    st.html(
        "".join(
            f'<span class="legend"><i style="background: rgb{colour}"></i>{name}</span>'
            for name, colour in entries.items()
        )
    )


def tiles(across: int) -> Iterator[DeltaGenerator]:
    """The places of a grid, row by row, for as long as they are asked for."""
    grid = st.container()
    while True:
        yield from grid.columns(across)


def chart(
    figure: Any, alt: str, x: str, y: str, height: int = 290, y_format: str | None = None
) -> None:
    """A Plotly figure, in the style that all share. `alt` must be unique on its page."""
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
    figure.update_layout(height=height, margin={"t": 30, "b": 0, "l": 0, "r": 0}, legend=legend)
    figure.update_layout(xaxis_title=x, yaxis_title=y, yaxis_tickformat=y_format)
    st.plotly_chart(figure, key=alt, config={"displayModeBar": False}, alt=alt)


def lazy_tabs(views: Mapping[str, Callable[[], object]], key: str) -> None:
    """Only the open tab's view runs."""
    tabs = st.tabs(list(views), key=key, on_change="rerun")
    for tab, view in zip(tabs, views.values(), strict=True):
        if tab.open:
            with tab:
                view()


def page_of(count: int, each: int, key: str) -> slice:
    """Shows the page numbers, if there is more than one page."""
    pages = -(-count // each)
    page = (
        st.pagination(pages, width=40 * min(pages + 2, 9) + 10, key=f"{key}-{pages}")
        if pages > 1
        else 1
    )
    return slice((page - 1) * each, page * each)
