"""The U-Net's mask for one image, beside HMB-MAS's."""

import streamlit as st

from core.datasets.seen import seen_among
from core.evaluation.mask_scores import jaccard
from core.imaging.arrays import size_of
from core.imaging.overlays import BLUE, GREEN, WHITE, heat_map, outline
from core.segmentation import hmb_mas
from core.workflows.models import in_use, load_segmenter, model_title
from core.workflows.segmenting import NO_LESION, model_proposal
from core.workflows.stepping import live_reference, scored_mask
from core.workspace.images import ImageRecord

from .context import open_workspace
from .hmb_steps import current_settings
from .mask_actions import keep_or_correct, overlap_metrics
from .pictures import large_picture, legend, picture
from .text import plain

VIEWS = ("Outlines", "Uncertainty", "Image")


def unet_view(image: ImageRecord) -> None:
    workspace = open_workspace()
    model = in_use(workspace, "segmenter")
    pixels, reference = workspace.images.pixels(image), live_reference(workspace, image)
    with st.spinner("Loading the U-Net"):
        segmenter = load_segmenter(workspace, model)
        prediction = segmenter(pixels)
    rules = hmb_mas.segment(pixels, current_settings())

    shown, controls = st.columns([7, 5], gap="medium")
    with controls:
        view = st.segmented_control(
            "View", VIEWS, default=VIEWS[0], required=True, label_visibility="collapsed"
        )
        if prediction.empty:
            st.info(NO_LESION)
        with st.container(horizontal=True):
            if not prediction.empty:
                st.metric(
                    "Confidence",
                    f"{prediction.confidence:.2f}",
                    help="The Jaccard overlap with an expert's outline that this mask can expect. "
                    f"From: {plain(model_title(model))}.",
                )
            if reference is not None:
                overlap_metrics(prediction.mask(size_of(reference)), reference)
        if reference is not None and seen_among(workspace, segmenter.model.seen, [image]):
            st.caption("The U-Net learnt from this image, so these scores flatter it.")
        if rules.failure:
            st.caption(f"{current_settings().name} skips this image. {rules.failure}")
        elif reference is not None:
            score = jaccard(scored_mask(rules, reference), reference)
            st.caption(f"{current_settings().name} has a Jaccard of {score:.3f} here.")
        with st.container(horizontal=True, gap="xsmall"):
            keep_or_correct(
                image, lambda: model_proposal(prediction, model, image.size), not prediction.empty
            )

    with shown:
        drawn, lines = large_picture(image), {}
        if view == "Uncertainty":
            drawn = heat_map(drawn, prediction.uncertainty, 0.6)
            lines = {"Sure": (68, 1, 84), "Torn": (253, 231, 37)}
        elif view == "Outlines":
            outlines = [
                ("Reference", WHITE, reference),
                ("HMB-MAS", GREEN, rules.region),
                ("U-Net", BLUE, prediction.mask(size_of(drawn))),
            ]
            for name, colour, mask in outlines:
                if mask is not None:
                    drawn, lines[name] = outline(drawn, mask, colour), colour
        picture(drawn, f"The lesion: {view}")
        if lines:
            legend(dict(reversed(lines.items())))
