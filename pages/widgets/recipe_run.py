"""A classifier's training by recipe on the Runs page: its curves, and what each part was worth."""

from dataclasses import replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.evaluation.tables import change, with_interval
from core.workflows.recipe_request import RecipeRequest
from core.workspace.runs import Run

from . import shelf
from .classifier_run import outcome, provenance
from .context import visitor
from .pictures import chart
from .segmenter_run import epoch_charts


def _rivals(rivals: list[dict[str, Any]]) -> None:
    st.markdown("**Its parts and baselines**, on the same test images")
    rows = [
        {
            "Instead": rival["name"],
            "Accuracy": with_interval(rival, "accuracy"),
            "Balanced accuracy": with_interval(rival, "balanced_accuracy"),
            "The system's lead, in points of balanced accuracy": change(rival, "balanced_accuracy"),
        }
        for rival in rivals
    ]
    st.dataframe(rows)


def _sweeps(rows: list[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows)
    st.markdown("**Sweeps**, within the training and validation parts")
    with st.container(horizontal=True):
        method = st.selectbox("Method", table.method.unique(), index=len(table.method.unique()) - 3)
        measure = st.selectbox(
            "Measure",
            table.loc[:, "accuracy":].columns,
            format_func=lambda name: name.replace("balanced_", "balanced ").capitalize(),
        )
    sweeps = table[table.method == method].groupby("sweep")
    for column, (sweep, part) in zip(st.columns(2), sweeps, strict=True):
        lines = [
            go.Scatter(x=at.setting, y=at[measure], name=f"{epochs} epochs", mode="lines+markers")
            for epochs, at in part.groupby("epochs")
        ]
        with column:
            chart(go.Figure(lines), f"By {sweep}", sweep.capitalize(), "Score", 260, ".0%")


def recipe_run(run: Run) -> None:
    result = run.facts.get("result", {})
    curves, summary = st.columns([2, 1], gap="medium")
    with curves:
        epoch_charts(run, {"loss": "Training loss", "score": "Validation balanced accuracy"})
    with summary:
        outcome(run)
    if "channels" in result:
        st.markdown("The dragonflies kept {channels_kept} of {channels} channels.".format(**result))
    if result.get("rivals"):
        _rivals(result["rivals"])
    if "sweeps" in result:
        _sweeps(result["sweeps"])
    with st.expander("Settings"):
        name, request = shelf.dataset_name(run), RecipeRequest(**run.settings)
        if visitor():  # the model that it went on from is the owner's
            request = replace(request, model=None)
        provenance(run, name and request.command(name))
