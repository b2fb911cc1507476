"""What the newest classifier makes of one image, and where it looked."""

import streamlit as st

from core.classification.classifier import Classifier
from core.imaging.arrays import Image
from core.workflows.classifying import default_classifier, grad_cam_overlay, load_classifier
from core.workspace.images import ImageRecord

from .class_metrics import chance
from .context import open_workspace
from .text import plain

GRAD_CAM_HELP = "Yellow marks the regions that spoke most for the class, and purple the least."
SHOWN_CLASSES = 7


def grad_cam_image(classifier: Classifier, pixels: Image, target: int) -> None:
    with st.spinner("Drawing the heat map"):
        overlay = grad_cam_overlay(classifier, pixels, target)
    name = classifier.classes[target]
    if overlay is None:
        st.image(pixels, width="stretch", alt="The image, with no heat map")
        st.caption(f"No heat map: no region speaks for {plain(name)}.")
    else:
        st.image(overlay, width="stretch", alt=f"Grad-CAM for {name}")


def class_probabilities(image: ImageRecord) -> None:
    workspace = open_workspace()
    model = default_classifier(workspace)
    if model is None:
        label = "Train a classifier to see class probabilities"
        st.page_link("pages/train.py", label=label, icon=":material/model_training:")
        return
    with st.spinner("Classifying"):
        classifier, pixels = load_classifier(model.path), workspace.images.pixels(image)
        (probabilities,) = classifier.probabilities([pixels])
    ranked = (-probabilities).argsort()[:SHOWN_CLASSES].tolist()
    with st.container(gap="xsmall"):
        for number in ranked:
            share = float(probabilities[number])
            st.progress(share, f"{plain(classifier.classes[number])}: **{chance(share)}**")
    st.caption(f"From {plain(model.name)}, which can only choose among its own classes.")
    if st.toggle("Grad-CAM", help=GRAD_CAM_HELP):
        grad_cam_image(classifier, pixels, ranked[0])
