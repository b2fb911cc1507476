"""One search on the Runs page: its winner, its best-so-far chart and its trials."""

from itertools import accumulate
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.classification.presets import PRESETS
from core.workflows.search import Request, Trial, model_name, winner
from core.workspace.runs import Run

from .class_metrics import estimate_metric
from .context import open_workspace
from .text import research_notice


def _chart(trials: list[Trial], budget: int) -> go.Figure:
    scored = [trial for trial in trials if "error" not in trial]
    numbers = [trial["trial"] for trial in scored]
    scores = [trial["balanced_accuracy"] for trial in scored]
    best = list(accumulate(scores, max))
    figure = go.Figure(
        [
            go.Scatter(x=numbers, y=best, name="Best so far", mode="lines", line_shape="hv"),
            go.Scatter(x=numbers, y=scores, name="Each trial", mode="markers", marker_size=9),
        ]
    )
    figure.update_traces(cliponaxis=False)
    figure.update_xaxes(title="Trial", range=[0.5, budget + 0.5], dtick=max(1, budget // 10))
    figure.update_yaxes(
        title="Validation balanced accuracy",
        tickformat=".1%",
        range=[max(0, min(scores) - 0.02), min(1, best[-1] + 0.02)],
    )
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
    figure.update_layout(height=290, margin={"t": 30, "b": 0, "l": 0, "r": 0}, legend=legend)
    return figure


def _table(trials: list[Trial]) -> None:
    def row(trial: Trial) -> dict[str, Any]:
        values = {
            "trial": trial["trial"],
            "balanced accuracy": trial.get("balanced_accuracy"),
            **({"failure": trial["error"]} if "error" in trial else {}),
            **trial["settings"],
            "seconds": round(trial["seconds"], 1),
        }
        return {name.replace("_", " ").capitalize(): value for name, value in values.items()}

    st.dataframe(
        pd.DataFrame(map(row, trials)),
        hide_index=True,
        placeholder="–",
        column_config={"Balanced accuracy": st.column_config.NumberColumn(format="percent")},
    )


def _winner(run: Run, best: Trial) -> None:
    finished = run.state == "finished"
    st.markdown(f"**{'Winner' if finished else 'Best so far'}: trial {best['trial']}**")
    st.metric(
        "Validation balanced accuracy",
        f"{best['balanced_accuracy']:.1%}",
        help="The search chose by this score, so it flatters the winner. The test score does not.",
    )
    if finished:
        test = run.facts["result"]["test"]
        estimate_metric(f"Test balanced accuracy, {test['n']:,} images", test, "balanced_accuracy")
    if run.active:
        st.caption("The test part is scored once, when the search ends.")
    elif run.dataset_id and st.button(
        "Evaluate this model", type="primary", icon=":material/fact_check:"
    ):
        where = {"dataset": str(run.dataset_id), "model": model_name(run)}
        st.switch_page("pages/evaluate.py", query_params=where)
    research_notice()


def _settings(run: Run, request: Request) -> None:
    preset = PRESETS[request.space]
    side = preset.setup.side
    st.markdown(f"**{preset.title}** space, at {side}×{side} pixels. {preset.summary}")
    if sizes := run.facts.get("parts"):
        st.markdown(
            "{train:,} training, {val:,} validation and {test:,} test images.".format(**sizes)
        )
    if run.dataset_id:
        st.caption("To repeat it:")
        command = request.command(open_workspace().datasets.get(run.dataset_id))
        st.code(command, "bash", wrap_lines=True)


def search_run(run: Run) -> None:
    trials, request = open_workspace().runs.steps(run.id), Request(**run.settings)
    if best := winner(trials):
        chart, summary = st.columns([2, 1], gap="medium")
        figure = _chart(trials, request.trials)
        chart.plotly_chart(figure, key=f"search-{run.id}", config={"displayModeBar": False})
        with summary:
            _winner(run, best)
    if trials:
        st.caption(f"{len(trials)} of {request.trials} trials finished")
        _table(trials)
    else:
        st.caption("Trials appear here as they finish." if run.active else "No trial finished.")
    with st.expander("Settings"):
        _settings(run, request)
