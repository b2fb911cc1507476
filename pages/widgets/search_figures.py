"""A search's trials as figures and a table."""

from collections.abc import Sequence
from html import escape
from itertools import accumulate
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from optuna.distributions import CategoricalDistribution

from core.classification.presets import OBJECTIVES
from core.classification.trials import Trial, finished, winner
from core.search.space import Dimension, option_text
from core.search.study import importances
from core.workflows.search_request import Request

from .pictures import chart
from .text import readable

GREY = "rgba(136,153,162,0.55)"


def score_title(request: Request) -> str:
    return f"Validation {OBJECTIVES[request.objective].lower().replace('f1', 'F1')}"


def best_so_far(trials: Sequence[Trial], name: str, against_time: bool = False) -> go.Scatter:
    clock = dict(zip(map(id, trials), accumulate(t["seconds"] for t in trials), strict=True))
    done = finished(trials)
    x = [clock[id(trial)] if against_time else trial["trial"] for trial in done]
    y = list(accumulate((trial["score"] for trial in done), max))
    end = [max(clock.values()) if against_time else trials[-1]["trial"]] if done else []
    return go.Scatter(x=x + end, y=y + y[-1:], name=escape(name), mode="lines", line_shape="hv")


def progress(trials: Sequence[Trial], request: Request) -> None:
    figure = go.Figure(best_so_far(trials, "Best so far"))
    pruned = [trial for trial in trials if trial.get("pruned")]
    marks = {
        "Finished": (finished(trials), {}),
        "Stopped early": (pruned, {"symbol": "x", "color": GREY}),
    }
    for name, (some, marker) in marks.items():
        x, y = [trial["trial"] for trial in some], [trial["score"] for trial in some]
        figure.add_scatter(x=x, y=y, name=name, mode="markers", marker={"size": 9, **marker})
    figure.update_xaxes(range=[0.5, request.trials + 0.5], dtick=max(1, request.trials // 10))
    chart(
        figure, "Each trial's score, and the best so far", "Trial", score_title(request), 290, ".1%"
    )


def table(trials: Sequence[Trial], request: Request) -> None:
    objective, searched = OBJECTIVES[request.objective], request.ranges.dimensions
    rows = [
        {
            "Trial": trial["trial"],
            objective: trial.get("score"),
            "Outcome": trial.get("error") or ("Stopped early" if trial["pruned"] else "Finished"),
            **{readable(name): trial["settings"].get(name) for name in searched},
            "Seconds": round(trial["seconds"], 1),
        }
        for trial in trials
    ]
    percent = st.column_config.NumberColumn(format="percent")
    st.dataframe(rows, placeholder="–", column_config={objective: percent})


def curves(trials: Sequence[Trial], request: Request) -> None:
    best = winner(trials)
    scored = sorted((t for t in trials if t.get("curve")), key=lambda trial: trial is best)[-200:]
    titles = {1: "Training loss", 2: score_title(request)}
    for column, (place, title) in zip(st.columns(2), titles.items(), strict=True):
        lines = [
            go.Scatter(
                x=[point[0] for point in trial["curve"]],
                y=[point[place] for point in trial["curve"]],
                name=f"Trial {trial['trial']}" + ", the best" * (trial is best),
                mode="lines" if len(trial["curve"]) > 1 else "markers",
                line={"color": "#E69F00", "width": 3}
                if trial is best
                else {"color": GREY, "width": 1},
                showlegend=trial is best,
            )
            for trial in scored
        ]
        with column:
            chart(go.Figure(lines), f"{title} of each trial", "Epoch", title, 360)


def _axis(name: str, dimension: Dimension, values: list[Any]) -> dict[str, Any]:
    """A setting that had no effect sits at the bottom."""
    axis: dict[str, Any] = {"label": readable(name)}
    if isinstance(dimension, CategoricalDistribution):
        options = [None] * (None in values) + list(dimension.choices)
        texts = ["–" if option is None else option_text(option) for option in options]
        ticks = {"tickvals": list(range(len(options))), "ticktext": texts}
        return axis | ticks | {"values": list(map(options.index, values))}
    numbers = np.array([dimension.low if value is None else value for value in values], float)
    if not dimension.log:
        return axis | {"values": numbers, "range": [dimension.low, dimension.high]}
    marks = np.geomspace(dimension.low, dimension.high, 4)
    ticks = {"tickvals": np.log(marks), "ticktext": [f"{mark:.2g}" for mark in marks]}
    return axis | ticks | {"values": np.log(numbers), "range": np.log(marks[[0, -1]])}


def settings(trials: Sequence[Trial], request: Request) -> None:
    scored, space = [trial for trial in trials if "score" in trial], request.ranges
    scores = [trial["score"] for trial in scored]
    axes = [
        _axis(name, dimension, [trial["settings"].get(name) for trial in scored])
        for name, dimension in space.dimensions.items()
    ]
    axes.append({"label": "Score", "values": scores})
    line = {"color": scores, "colorscale": [[0, "#8899A2"], [0.6, "#0072B2"], [1, "#E69F00"]]}
    figure = go.Figure(go.Parcoords(dimensions=axes, line=line, labelangle=-15 * (len(axes) > 8)))
    figure.update_layout(height=300, margin={"t": 60, "b": 16, "l": 90, "r": 50})
    st.plotly_chart(figure, key="coordinates", alt="A line through each trial's settings")
    shares = importances(space, [(trial["settings"], trial["score"]) for trial in scored])
    if not shares:
        st.caption("The settings' importance appears once four trials have differed.")
        return
    bars = go.Bar(x=list(map(readable, shares)), y=list(shares.values()))
    chart(go.Figure(bars), "Each setting's importance", "", "Importance", 190, ".0%")
    st.caption(
        f"How much each setting sets the best trials apart (PED-ANOVA). "
        f"From {len(scored)} trials, it is only a hint."
    )
