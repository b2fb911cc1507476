"""What a pipeline does to one image: the wipe, the numbers, the stages, and augmentation."""

import plotly.graph_objects as go
import streamlit as st

from core.imaging.arrays import Image, Mask, size_of
from core.imaging.augmentation import Augmentation
from core.imaging.comparing import difference, fidelity, histograms, wiped, zoomed
from core.imaging.operations import OPERATIONS
from core.imaging.overlays import outline
from core.imaging.pipeline import Pipeline
from core.workflows.preprocessing import Source, stage

from .pictures import at_side, chart, picture, tiles

SHOWN_SIDE = 760
CHANNELS = {"Red": "#D55E00", "Green": "#009E73", "Blue": "#0072B2"}


def _fidelity(source: Source, after: Image) -> None:
    def text(image: Image) -> str:
        psnr, ssim = fidelity(source.clean, image)
        if psnr is None:
            return "identical"
        return f"PSNR **{psnr:.1f} dB**" + ("" if ssim is None else f", SSIM **{ssim:.3f}**")

    spoilt = (
        ""
        if source.before is source.clean
        else f" Spoiled, before the steps: {text(source.before)}."
    )
    st.markdown(
        f"Against the original: {text(after)}.{spoilt}",
        help="Both say how close two pictures are, and higher is closer. Closer is not better "
        "unless you are repairing damage.",
    )


@st.fragment
def _wipe(source: Source, after: Image) -> None:
    shown, controls = st.columns([3, 1])
    share = controls.slider("Wipe", 0, 100, 50, format="%d%%") / 100
    zoom = controls.slider("Zoom", 1.0, 8.0, 1.0, 0.5, format="%.1f×")
    across, down = (
        controls.slider(way, 0, 100, 50, format="%d%%", disabled=zoom == 1) / 100
        for way in ("Across", "Down")
    )
    size = size_of(at_side(after[..., 0], SHOWN_SIDE))
    left, right = (zoomed(one, zoom, (across, down), size) for one in (source.before, after))
    with shown:
        both = wiped(left, right, share)
        picture(both, "Before and after", "Before, left; after, right", inline=True)


def wipe(source: Source, after: Image) -> None:
    _wipe(source, after)
    _fidelity(source, after)


def changes(source: Source, after: Image) -> None:
    shown, plotted = st.columns(2)
    change, gain = difference(source.before, after)
    with shown:
        caption = f"After less before, ×{gain:g}. Grey is no change."
        picture(at_side(change, SHOWN_SIDE), "The difference", caption)
    lines = [
        go.Scatter(
            x=list(range(2, 256, 4)),
            y=shares,
            name=f"{channel}, {when}",
            line={"color": colour, "dash": dash, "width": 1.5},
        )
        for when, dash, image in (("before", "dot", source.before), ("after", "solid", after))
        for (channel, colour), shares in zip(CHANNELS.items(), histograms(image), strict=True)
    ]
    with plotted:
        chart(
            go.Figure(lines), "Histograms of each channel", "Level", "Share of pixels", 340, ".0%"
        )


def stages(source: Source, pipeline: Pipeline) -> None:
    steps = pipeline.active
    titles = ["Before", *(f"{n}. {OPERATIONS[s.operation].title}" for n, s in enumerate(steps, 1))]
    for count, (place, title) in enumerate(zip(tiles(3), titles, strict=False)):
        with place:
            picture(stage(source, steps[:count]), title, title.replace(".", r"\."))


@st.fragment
def augmentation(after: Image, mask: Mask) -> None:
    columns = st.columns(5)
    rotation = columns[0].slider("Rotation", 0, 180, 25, format="%d°")
    shift, shear, zoom, light = (
        column.slider(title, 0, 50, 15, format="%d%%") / 100
        for column, title in zip(columns[1:], ("Shift", "Shear", "Zoom", "Brightness"), strict=True)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        flips = st.toggle("Flips", True)
        st.session_state.draws = st.session_state.get("draws", 0) + st.button("Draw again")
        st.caption("Training sees variations like these. The mask gets the same warp.")
    vary = Augmentation(rotation, shift, shift, shear, zoom, flips, flips, (1 - light, 1 + light))
    for number, place in zip(range(8), tiles(4), strict=False):
        varied, moved = vary.apply_with_mask(after, mask, 8 * st.session_state.draws + number)
        with place:
            picture(outline(varied, moved), f"Variation {number + 1}")
