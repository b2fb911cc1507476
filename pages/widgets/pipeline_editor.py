"""Stacking a pipeline's steps. The pipeline lives in the URL, so the address shares it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from core.errors import UserError
from core.imaging.operations import OPERATIONS
from core.imaging.pipeline import MOST_STEPS, PAPER_PIPELINES, WORKING_SIDES, Pipeline, Step
from core.imaging.spoiling import DAMAGE
from core.workflows.preprocessing import saved_pipelines

from .context import open_workspace
from .text import plain

FIRST = "hair-black-hat"
PAPERS = {
    "hmb-mas": "HMB-MAS paper",
    "spasa": "Sparrow search paper",
    "mscdnet": "MSCDNet paper",
    "falcon-finch": "Falcon-finch paper",
    "dsc-edlmgwo": "DSC-EDLMGWO paper",
}


def _choose(pipeline: Pipeline) -> None:
    st.session_state["_pipeline"] = str(pipeline)
    if st.query_params.get("pipeline") != str(pipeline):
        st.query_params["pipeline"] = str(pipeline)


def chosen_pipeline() -> Pipeline:
    try:
        return Pipeline.parse(
            st.query_params.get("pipeline") or st.session_state.get("_pipeline", FIRST)
        )
    except UserError as error:
        st.warning(plain(f"The link's pipeline could not be read. {error}"))
        return Pipeline()


def named_pipelines() -> dict[str, Pipeline]:
    papers = {PAPERS[name]: pipeline for name, pipeline in PAPER_PIPELINES.items()}
    return papers | {
        f"Saved: {name}": one for name, one in saved_pipelines(open_workspace()).items()
    }


def pipeline_choice(default: str = "None") -> str | None:
    """For a training form: the text of a paper's or a saved pipeline."""
    known = named_pipelines()
    hint = "It becomes part of the model. Save your own on the Preprocess page."
    name = st.selectbox("Preprocessing", known, None, placeholder=default, help=hint)
    return str(known[name]) if name else None


def _bound(key: str, value: Any, edited: Callable[[Any], Pipeline]) -> dict[str, Any]:
    """A widget's arguments, so that it shows `value` and a change edits the pipeline."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: _choose(edited(st.session_state[key]))}


def _step_card(pipeline: Pipeline, place: int) -> None:
    steps, step = pipeline.steps, pipeline.steps[place]
    operation, key = OPERATIONS[step.operation], f"{place}-{step.operation}"

    def swapped_for(*others: Step) -> Pipeline:
        return replace(pipeline, steps=(*steps[:place], *others, *steps[place + 1 :]))

    def moved(to: int) -> Pipeline:
        rest = swapped_for().steps
        return replace(pipeline, steps=(*rest[:to], step, *rest[to:]))

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        switch = _bound(f"on-{key}", step.on, lambda on: swapped_for(replace(step, on=on)))
        st.toggle(f"**{operation.title}**", width="stretch", **switch)
        for label, icon, possible, result in (
            ("Move up", "arrow_upward", place > 0, moved(place - 1)),
            ("Move down", "arrow_downward", place < len(steps) - 1, moved(place + 1)),
            ("Remove", "close", True, swapped_for()),
        ):
            action = {"on_click": _choose, "args": (result,), "disabled": not possible}
            look = {"type": "tertiary", "icon": f":material/{icon}:"}
            st.button(label, f"icon_{label}-{key}", label, **look, **action)  # type: ignore[arg-type]
    if not step.on:
        return
    st.caption(f"{operation.does} {operation.hurts}")
    columns = st.columns(len(step.values)) if step.values else []
    for column, (name, value) in zip(columns, step.values, strict=True):

        def edited(new: float, name: str = name) -> Pipeline:
            return swapped_for(Step.of(step.operation, **dict(step.values) | {name: new}))

        bounds = operation.parameters[name]
        low, high, size, value = map(
            type(bounds.step), (bounds.low, bounds.high, bounds.step, value)
        )
        column.slider(bounds.title, low, high, step=size, **_bound(f"{name}-{key}", value, edited))


def damage_sliders() -> dict[str, float]:
    """The amounts above 0. Closed, it draws no slider, which every other one would wait for."""
    amounts = st.session_state.setdefault("damage", {})
    title = "Spoil the image first, and try to repair it"
    if (panel := st.expander(title, key="spoiling", on_change="rerun")).open:
        for name, column in zip(DAMAGE, [*panel.columns(2)] * 3, strict=True):
            start = round(100 * amounts.get(name, 0))
            amounts[name] = column.slider(name, 0, 100, start, 5, "%d%%", f"spoil-{name}") / 100
    return {name: amount for name, amount in amounts.items() if amount}


def pipeline_editor(pipeline: Pipeline) -> None:
    known = named_pipelines()
    _choose(pipeline)
    adding, presets = st.columns(2)
    adding.selectbox(
        "Add a step",
        OPERATIONS,
        format_func=lambda name: OPERATIONS[name].title,
        placeholder="Choose",
        disabled=len(pipeline.steps) >= MOST_STEPS,
        index=None,
        **_bound(
            "adding", None, lambda name: replace(pipeline, steps=(*pipeline.steps, Step.of(name)))
        ),
    )
    loading = _bound("loading", None, known.__getitem__)
    presets.selectbox("Start from", known, None, placeholder="A preset", **loading)
    for place in range(len(pipeline.steps)):
        with st.container(border=True, gap="xxsmall", key=f"step_{place}"):
            _step_card(pipeline, place)
    st.segmented_control(
        "Working size",
        WORKING_SIDES,
        format_func="{0} px".format,
        required=True,
        help="Every image is first brought to the area of a square this wide, so a width in "
        "pixels means the same on any image, here and in training.",
        **_bound("side", pipeline.side, lambda side: replace(pipeline, side=side)),
    )
