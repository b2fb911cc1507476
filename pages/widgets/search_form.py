"""The form that launches searches for a classifier."""

from typing import Any

import streamlit as st

from core.classification.presets import DEFAULT_BACKBONE, OBJECTIVES, PRESETS
from core.networks.backbones import BACKBONES
from core.networks.device import expected_device
from core.search.optimisers import OPTIMISERS
from core.workflows.run_words import rough_duration
from core.workflows.search_request import MOST_TRIALS, Request, launch
from core.workspace.datasets import Dataset
from core.workspace.runs import Run

from .context import open_workspace
from .range_editor import range_editor
from .recipe_form import BACKGROUND, described_parts, input_options

SEVERAL = "Choose several to queue a search with each, and compare them on the Runs page."


def _more_options(space: str) -> dict[str, Any]:
    preset = PRESETS[space]
    with st.expander("Objective, input and preprocessing"):
        left, right = st.columns(2)
        options = {
            "objective": left.selectbox(
                "Objective", OBJECTIVES, format_func=OBJECTIVES.__getitem__
            ),
            "prune": right.checkbox("Stop the trials that fall behind", preset.prune),
            **input_options(preset.setup.side, "None"),
        }
    with st.expander("Ranges"):
        return options | {"set": range_editor(space)}


def search_form(dataset: Dataset) -> Run | None:
    """The first run, once launched."""
    census = described_parts(dataset)
    space = st.radio(
        "Search space",
        list(PRESETS),
        format_func=lambda name: PRESETS[name].title,
        captions=[preset.summary for preset in PRESETS.values()],
    )
    columns = st.columns([3, 3, 2, 2])
    optimisers = columns[0].multiselect(
        "Optimisers",
        OPTIMISERS,
        PRESETS[space].optimiser,
        lambda n: OPTIMISERS[n].title,
        help=SEVERAL,
    )
    backbones = columns[1].multiselect(
        "Backbones",
        BACKBONES,
        DEFAULT_BACKBONE,
        lambda name: BACKBONES[name].title,
        help=f"The pretrained network to build on, which is downloaded on first use. {SEVERAL}",
    )
    trials = columns[2].number_input(
        "Trials", 1, MOST_TRIALS, PRESETS[space].trials, help="How many networks to train."
    )
    seed = columns[3].number_input("Seed", 0, 2**31, help="The same seed repeats the search.")
    options = _more_options(space)
    requests = [
        Request.of(
            space, optimizer=optimiser, backbone=backbone, trials=trials, seed=seed, **options
        )
        for backbone in backbones
        for optimiser in optimisers
    ]
    row = st.container(horizontal=True, vertical_alignment="center")
    label = "Start search" if len(requests) < 2 else f"Start {len(requests)} searches"
    if row.button(label, type="primary", icon=":material/play_arrow:", disabled=not requests):
        runs = [launch(open_workspace(), dataset, request) for request in requests]
        return runs[0]
    if requests:
        duration = rough_duration(sum(request.seconds(census) for request in requests))
        sooner = " on the CPU, and less on the GPU" * expected_device().name.startswith("GPU")
        row.caption(f"It should take **{duration}**{sooner}. {BACKGROUND}")
    return None
