"""The Swarm page's two figures."""

from functools import lru_cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.imaging.arrays import Array
from core.imaging.writing import jpeg_address
from core.search.landscapes import Landscape, best_so_far, flight
from core.search.optimisers import OPTIMISERS

SEEDS, BANDS = 20, 14
FLOOR = 1e-6
"""Of the logarithmic axis."""


def _swarm(frame: Array) -> list[dict[str, Any]]:
    dot = {"size": 11, "color": "#E69F00", "line": {"color": "black", "width": 1}}
    ring = {"size": 20, "symbol": "circle-open", "color": "white", "line": {"width": 2}}
    return [
        {"type": "scatter", "x": x.tolist(), "y": y.tolist(), "mode": "markers", "marker": marker}
        for (x, y), marker in ((frame[:-1].T, dot), (frame[-1:].T, ring))
    ]


def _ground(landscape: Landscape) -> dict[str, Any]:
    """Bands of equal cost as a picture, which a browser shows far sooner than a contour plot."""
    axis = np.linspace(0, 1, 480)
    heights = np.sqrt(landscape(np.dstack(np.meshgrid(axis, axis[::-1]))))
    shades = np.linspace((42, 86, 116), (209, 238, 234), BANDS).astype(np.uint8)
    source = jpeg_address(shades[(heights / heights.max() * (BANDS - 0.01)).astype(int)])
    square = {"xref": "x", "yref": "y", "x": 0, "y": 1, "sizex": 1, "sizey": 1}
    return {"source": source, "sizing": "stretch", "layer": "below", **square}


@lru_cache(maxsize=8)
def animation(optimiser: str, landscape: Landscape, size: int, iterations: int, seed: int) -> Any:
    step = OPTIMISERS[optimiser].step
    assert step
    frames = flight(step, landscape, size, iterations, seed)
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
            go.Scatter(
                x=landscape.optimum[:1], y=landscape.optimum[1:], marker=star, mode="markers"
            ),
        ],
        {
            "images": [_ground(landscape)],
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
            go.Scatter(x=np.r_[x, x[::-1]], y=np.r_[low, high[::-1]], showlegend=False, **band),
            go.Scatter(x=x, y=median, name=OPTIMISERS[name].title, line_color=f"rgb({colour})"),
        ]
        finals.append(float(quartiles[1, -1]))
    return go.Figure(traces, {"yaxis": {"type": "log"}}), finals[0], finals[1]
