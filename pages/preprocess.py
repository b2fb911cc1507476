"""What does this step do, and does it help?"""

import streamlit as st

from core.workflows.explaining import lesion_mask
from core.workflows.preprocessing import source_of, stage
from pages.widgets import pipeline_effects, pipeline_views
from pages.widgets.context import open_workspace
from pages.widgets.pictures import lazy_tabs
from pages.widgets.pipeline_editor import chosen_pipeline, damage_sliders, pipeline_editor
from pages.widgets.selection import image_header

workspace = open_workspace()
dataset, image = image_header("Preprocess")


@st.fragment
def lab() -> None:
    controls, results = st.columns([4, 8], gap="medium")
    with controls, st.container(gap="xsmall"):
        pipeline = chosen_pipeline()
        pipeline_editor(pipeline)
        damage = damage_sliders()
    source = source_of(workspace, image, pipeline.side, damage)
    after = stage(source, pipeline.active)
    views = {
        "Before and after": lambda: pipeline_views.wipe(source, after),
        "Difference": lambda: pipeline_views.changes(source, after),
        "Stages": lambda: pipeline_views.stages(source, pipeline),
        "Masks and classes": lambda: pipeline_effects.downstream(image, source, pipeline),
        "Augmentation": lambda: pipeline_views.augmentation(
            after, lesion_mask(workspace, image, source.clean)
        ),
        "Does it help?": lambda: pipeline_effects.does_it_help(dataset, pipeline, damage),
        "Keep": lambda: pipeline_effects.keep(source, pipeline),
    }
    with results:
        lazy_tabs(views, "view")


lab()
