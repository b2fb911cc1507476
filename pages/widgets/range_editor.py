"""Narrowing or fixing a search space's ranges."""

from typing import Any

import streamlit as st
from optuna.distributions import CategoricalDistribution

from core.classification.presets import DIMENSIONS, PRESETS
from core.search.space import Space, option_text

from .pictures import tiles
from .text import readable

ROUND_NUMBERS = [digit * 10.0**power for power in range(-6, 2) for digit in (1, 2, 3, 5)]


def _range_widget(space: Space, name: str, key: str) -> str | None:
    """Its range as text, if the user has changed it."""
    widest, title = DIMENSIONS[name], readable(name)
    own: Any = space.dimensions.get(name)
    start: Any
    if isinstance(widest, CategoricalDistribution):
        start = list(own.choices) if own else [space.fixed[name]]
        chosen = st.multiselect(title, widest.choices, start, option_text, key)
        return None if chosen == start else ",".join(map(option_text, chosen))
    start = (own.low, own.high) if own else (space.fixed[name],) * 2
    if widest.log:
        inside = {float(f"{n:g}") for n in ROUND_NUMBERS if widest.low <= n <= widest.high}
        low, high = st.select_slider(title, sorted(inside | {*start}), start, "{:g}".format, key)
    else:
        low, high = st.slider(title, widest.low, widest.high, start, widest.step, key=key)
    return None if (low, high) == start else f"{low:g}..{high:g}"


def range_editor(preset: str) -> dict[str, str]:
    st.caption("Bring a slider's two ends together, or leave one option, to fix a setting.")
    space, changes = PRESETS[preset].space({}), {}
    for name, place in zip(PRESETS[preset].ranges, tiles(2), strict=False):
        with place:
            if (text := _range_widget(space, name, f"{preset}-{name}")) is not None:
                changes[name] = text
    return changes
