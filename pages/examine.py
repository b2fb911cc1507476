"""The home page: one image, and every result for it."""

from functools import partial

import streamlit as st

from core.imaging.measurements import AXES
from core.imaging.overlays import BLUE, WHITE
from core.workflows.classifying import UNFAMILIAR
from core.workflows.examining import MEANINGS, Examination
from core.workflows.models import in_use
from core.workflows.segmenting import NO_LESION, model_proposal, store_proposal
from pages.widgets import intake
from pages.widgets.class_probabilities import probability_bars
from pages.widgets.context import open_workspace, visitor
from pages.widgets.pictures import download, legend, picture
from pages.widgets.selection import chosen_dataset, image_header, open_page
from pages.widgets.text import plain, research_notice

workspace = open_workspace()

if chosen_dataset() is None:
    with st.columns([1, 2, 1])[1]:
        st.space()
        st.title("Examine a skin lesion")
        private = "Nobody else sees it, and it is wiped after your visit."
        st.markdown(
            "Drop in a dermoscopy image for its outline, class probabilities, heat map and "
            f"measurements. {private if visitor() else 'It stays in your workspace.'}"
        )
        intake.uploader()
        with st.container(horizontal=True):
            intake.samples(primary=True)
            intake.published_images()
            intake.camera()
            if not visitor() and st.button("Import a dataset"):
                st.switch_page("pages/library.py")
        research_notice()
    st.stop()

dataset, image = image_header("Examine")
with st.container(key="examination"):
    outline_place, heat_place, class_place = st.columns([10, 10, 8])
measurement_place, actions = st.container(key="measurements"), st.container()

with outline_place, st.container(gap="xxsmall"):
    with st.spinner("Outlining"):
        found = Examination(workspace, image)
    prediction = found.outlined.prediction
    picture(found.outlined.picture, "The lesion's outline and measurements")
    if prediction and prediction.empty:
        st.caption(NO_LESION)
    else:
        title = f"U-Net, confidence {prediction.confidence:.2f}" if prediction else "Corrected"
        legend({title: BLUE, "Axes": AXES, "Diameter": WHITE})

with measurement_place, st.container(horizontal=True, vertical_alignment="top"):
    figures = st.container(horizontal=True, horizontal_alignment="distribute")
    width_mm = st.number_input(
        "Image width (mm)",
        0.1,
        1000.0,
        None,
        1.0,
        "%g",
        key=f"width-{image.file}",
        help="What the whole image spans. Until you give it, sizes are in pixels.",
        placeholder="unknown",
        width=150,
        persist_state="session",
    )
    for name, text in found.measurement_texts(width_mm).items():
        figures.metric(name, text, help=MEANINGS[name], width="content")

with actions, st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    if st.button("Correct the mask", icon=":material/brush:", type="primary"):
        if prediction and not prediction.empty:
            proposal = model_proposal(prediction, in_use(workspace, "segmenter"), image.size)
            current = workspace.masks.history(image.id).current
            if not (current and current.author == proposal.author):
                store_proposal(workspace, image, proposal)
        open_page("correct", image)
    if st.button("Step through HMB-MAS", icon=":material/gesture:"):
        open_page("segment", image)
    report_place = st.container(width="content")
    intake.camera()
    if not any(other.synthetic for other in workspace.datasets.all()):
        intake.samples()
    intake.published_images()
synthetic = ":orange-badge[Synthetic image] " * dataset.synthetic
st.caption(f"{synthetic}{found.measurement_note} For research and teaching, not diagnosis.")

with class_place, st.container(gap="xsmall"):
    chances = st.container(gap="xxsmall")
    intake.uploader()
with chances:
    if found.classified.unfamiliar:
        st.warning(UNFAMILIAR, icon=":material/help:")
    else:
        probability_bars(found.ranking())
        limit = "On a drawing they mean nothing." if dataset.synthetic else "It knows only these."
        st.caption(f"{plain(found.classifier_title)}. {limit}")

with heat_place, st.container(gap="xxsmall"):
    with st.spinner("Drawing the heat map"):
        heat, caption = found.heat()
    picture(heat, caption)
    st.caption(plain(caption))
with report_place:
    report = partial(found.report, width_mm)
    download("Printable report", report, "lesion-report.html", icon=":material/print:")
