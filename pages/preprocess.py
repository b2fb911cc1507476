"""What does this step do, and does it help?"""

import streamlit as st

from core.imaging.spoiling import DAMAGE
from core.workflows.explaining import lesion_mask
from core.workflows.preprocessing import source_of, stage
from pages.widgets import pipeline_effects, pipeline_views
from pages.widgets.context import open_workspace
from pages.widgets.pictures import lazy_tabs
from pages.widgets.pipeline_editor import pipeline_editor
from pages.widgets.selection import image_header

workspace = open_workspace()
dataset, image = image_header("Preprocess")
controls, results = st.columns([4, 8], gap="medium")
with controls, st.container(gap="xsmall"):
    pipeline = pipeline_editor()
    with st.expander("Spoil the image first, and try to repair it"):
        columns = st.columns(2)
        amounts = {
            name: columns[place % 2].slider(name, 0, 100, 0, 5, "%d%%", key=f"spoil-{name}") / 100
            for place, name in enumerate(DAMAGE)
        }
damage = {name: amount for name, amount in amounts.items() if amount}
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
