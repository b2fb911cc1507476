"""The Swarm page's two figures."""

from functools import lru_cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.imaging.arrays import Array
from core.search.landscapes import Landscape, best_so_far, flight
from core.search.optimisers import OPTIMISERS

SEEDS = 20
FLOOR = 1e-6
"""Of the logarithmic axis."""


def _swarm(frame: Array) -> list[dict[str, Any]]:
    dot = {"size": 11, "color": "#E69F00", "line": {"color": "black", "width": 1}}
    ring = {"size": 20, "symbol": "circle-open", "color": "white", "line": {"width": 2}}
    return [
        {"type": "scatter", "x": x.tolist(), "y": y.tolist(), "mode": "markers", "marker": marker}
        for (x, y), marker in ((frame[:-1].T, dot), (frame[-1:].T, ring))
    ]


@lru_cache(maxsize=8)
def animation(optimiser: str, landscape: Landscape, size: int, iterations: int, seed: int) -> Any:
    step, axis = OPTIMISERS[optimiser].step, np.linspace(0, 1, 60)
    assert step
    frames = flight(step, landscape, size, iterations, seed)
    heights = np.sqrt(landscape(np.dstack(np.meshgrid(axis, axis))))
    ground = {"x": axis, "y": axis, "z": heights, "colorscale": "Teal", "reversescale": True}
    star = {"symbol": "star", "size": 16, "color": "white"}
    timing = {"frame": {"duration": 600, "redraw": False}, "transition": {"duration": 450}}
    at_once = {"mode": "immediate", "frame": {"duration": 0, "redraw": False}}
    play = {"label": "Play", "method": "animate", "args": [None, timing]}
    stops = [
        {"label": n, "method": "animate", "args": [[str(n)], at_once]} for n in range(len(frames))
    ]
    edge = {"range": [-0.02, 1.02], "fixedrange": True, "showgrid": False, "zeroline": False}
    return go.Figure(
        [
            *_swarm(frames[0]),
            go.Contour(**ground, showscale=False, line_width=0, ncontours=18),
            go.Scatter(
                x=landscape.optimum[:1], y=landscape.optimum[1:], marker=star, mode="markers"
            ),
        ],
        {
            "xaxis": edge,
            "yaxis": edge,
            "height": 500,
            "margin": {"t": 4, "b": 0, "l": 0, "r": 0},
            "showlegend": False,
            "hovermode": False,
            "updatemenus": [
                {"type": "buttons", "buttons": [play], "x": 0.13, "y": -0.12, "showactive": False}
            ],
            "sliders": [
                {
                    "steps": stops,
                    "x": 0.18,
                    "len": 0.8,
                    "y": -0.03,
                    "currentvalue": {"prefix": "Iteration "},
                }
            ],
        },
        [
            {"name": str(n), "data": _swarm(frame), "traces": [0, 1]}
            for n, frame in enumerate(frames)
        ],
    )


@lru_cache(maxsize=32)
def _quartiles(optimiser: str, landscape: Landscape, *plan: int) -> Array:
    step = OPTIMISERS[optimiser].step
    curves = [
        best_so_far(step, landscape, plan[0], plan[1], plan[2], seed) for seed in range(SEEDS)
    ]
    return np.quantile(curves, [0.25, 0.5, 0.75], axis=0)


def race(optimiser: str, landscape: Landscape, *plan: int) -> tuple[go.Figure, float, float]:
    """`plan` is dimensions, members and iterations. Also gives the two final medians."""
    traces, finals = [], []
    for name, colour in (optimiser, "0,114,178"), ("random", "136,153,162"):
        quartiles = _quartiles(name, landscape, *plan)
        low, median, high = quartiles.clip(FLOOR)
        x = np.arange(1, len(median) + 1)
        band = {"fill": "toself", "fillcolor": f"rgba({colour},0.2)", "mode": "none"}
        traces += [
            go.Scatter(x=[*x, *x[::-1]], y=[*low, *high[::-1]], showlegend=False, **band),
            go.Scatter(x=x, y=median, name=OPTIMISERS[name].title, line_color=f"rgb({colour})"),
        ]
        finals.append(float(quartiles[1, -1]))
    return go.Figure(traces).update_yaxes(type="log"), finals[0], finals[1]
