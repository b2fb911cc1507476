"""HMB-MAS on one image, a step at a time."""

from functools import partial

import streamlit as st

from core.imaging.arrays import Array, Image, Mask, resize, size_of
from core.imaging.overlays import GREEN, WHITE, outline
from core.imaging.writing import png_bytes
from core.segmentation import hmb_mas
from core.workflows.segmenting import rule_proposal
from core.workflows.stepping import live_reference, refinement_effects, scored_mask
from core.workspace.images import PREVIEW_SIDE, ImageRecord

from . import hmb_steps
from .context import open_workspace, visitor
from .mask_actions import keep_or_correct, overlap_metrics
from .pictures import at_side, download, large_picture, legend, picture


def _step_picture(
    outcome: hmb_mas.Outcome,
    settings: hmb_mas.Settings,
    reference: Mask | None,
    pixels: Image,
    key: str,
) -> Array:
    """At the size of `pixels`, which are the image's."""
    if key == "rule":
        behind = pixels if reference is None else outline(pixels, reference, WHITE)
        return outline(behind, outcome.region, GREEN)
    if key == "roi":
        return hmb_mas.region_of_interest(pixels, outcome.region, settings)
    return resize(outcome.pictures[key], size_of(pixels))


def _choose_step(key: str) -> None:
    st.session_state.hmb_step = key


def _filmstrip(pictures: dict[str, Array], chosen: str, settings: hmb_mas.Settings) -> None:
    strip = st.container(key="filmstrip")
    for key, pixels in pictures.items():
        title = hmb_steps.step_for(key, settings).title
        with strip.container(gap="xxsmall", key=f"tile_{key}"):
            picture(pixels, title, inline=True)
            st.button(
                title,
                key=f"film_{key}",
                type="primary" if key == chosen else "secondary",
                width="stretch",
                on_click=_choose_step,
                args=(key,),
            )


def hmb_stepper(image: ImageRecord) -> None:
    workspace, settings = open_workspace(), hmb_steps.current_settings()
    pixels, reference = workspace.images.pixels(image), live_reference(workspace, image)
    outcome = hmb_mas.segment(pixels, settings)
    drawn = partial(_step_picture, outcome, settings, reference)
    small = at_side(pixels, 200)
    thumbnails = {
        key: drawn(small, key) for key in dict.fromkeys([*outcome.pictures, "rule", "roi"])
    }
    chosen = st.session_state.get("hmb_step", "rule")
    chosen = chosen if chosen in thumbnails else "rule"
    step = hmb_steps.step_for(chosen, settings)

    _filmstrip(thumbnails, chosen, settings)
    shown, controls, refining = st.columns([5, 4, 3], gap="medium")
    with shown:
        picture(drawn(large_picture(image), chosen), f"The image after step {step.title}")
        if chosen == "rule":
            legend({"HMB-MAS": GREEN} | ({} if reference is None else {"Reference": WHITE}))
    with controls:
        st.markdown(f"**{step.title}.** {step.sentence}")
        hmb_steps.sliders(step)
        if outcome.failure:
            st.warning(f"Skipped. {outcome.failure}", icon=":material/block:")
        else:
            verdict = f"Passed. The region covers {outcome.percent:.1f}% of the image."
            st.success(verdict, icon=":material/check:")
        if reference is not None:
            with st.container(horizontal=True):
                overlap_metrics(scored_mask(outcome, reference), reference)
        with st.container(horizontal=True, gap="xsmall"):
            made = not outcome.failure
            keep_or_correct(image, lambda: rule_proposal(outcome, settings, image.size), made)

            longest = PREVIEW_SIDE if visitor() else None

            def region() -> bytes:
                whole = workspace.images.pixels(image, longest)
                return png_bytes(hmb_mas.region_of_interest(whole, outcome.region, settings))

            name, icon = f"{image.stem}_roi.png", ":material/download:"
            download("Region of interest", region, name, icon=icon, disabled=not made)
    with refining.container(border=True, gap="xsmall"):
        st.markdown("**Refinements**")
        known = image.reference_id
        hmb_steps.switches(
            refinement_effects(workspace, image.id, known, settings) if known else {}
        )
        if reference is not None:
            st.caption("The figure is each one's effect on Jaccard here.")
        with st.container(horizontal=True, gap="xsmall"):
            for label, preset in ("As published", hmb_mas.PUBLISHED), ("Refined", hmb_mas.REFINED):
                st.button(
                    label,
                    on_click=hmb_steps.use_settings,
                    args=(preset,),
                    disabled=settings == preset,
                )
