"""Masks from HMB-MAS and the U-Net, for one image or a whole dataset."""

from pages.widgets.context import visitor
from pages.widgets.hmb_stepper import hmb_stepper
from pages.widgets.pictures import lazy_tabs
from pages.widgets.proposals import propose_for_dataset
from pages.widgets.selection import image_header
from pages.widgets.text import research_notice
from pages.widgets.unet_view import unet_view

dataset, image = image_header("Segment")
views = {
    "Step through HMB-MAS": lambda: hmb_stepper(image),
    "Compare with the U-Net": lambda: unet_view(image),
}
if not visitor():
    views["Whole dataset"] = lambda: propose_for_dataset(dataset)
lazy_tabs(views, "tab")
research_notice()
