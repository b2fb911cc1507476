"""Masks from HMB-MAS and the U-Net, for one image or a whole dataset."""

import streamlit as st

from pages.widgets.hmb_stepper import hmb_stepper
from pages.widgets.proposals import propose_for_dataset
from pages.widgets.selection import image_header
from pages.widgets.text import research_notice
from pages.widgets.unet_view import unet_view

dataset, image = image_header("Segment")
steps, compare, whole = st.tabs(
    ["Step through HMB-MAS", "Compare with the U-Net", "Whole dataset"],
    key="tab",
    on_change="rerun",
)
if steps.open:
    with steps:
        hmb_stepper(image)
elif compare.open:
    with compare:
        unet_view(image, with_rules=True)
else:
    with whole:
        propose_for_dataset(dataset)
research_notice()
