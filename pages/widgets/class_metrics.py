"""How a classifier's score is shown."""

from collections.abc import Mapping
from typing import Any

import streamlit as st


def percent(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.1%}"


def chance(probability: float) -> str:
    """Never 0% or 100%, which no model has earned."""
    if probability > 0.99:
        return "over 99%"
    return "under 1%" if probability < 0.01 else f"{probability:.0%}"


def estimate_metric(label: str, summary: Mapping[str, Any], score: str) -> None:
    """A score of `ClassScores.summary`, with its interval and the majority-class baseline."""
    with st.container(gap=None):
        st.metric(label, percent(summary[score]))
        if interval := summary[f"{score}_interval"]:
            st.caption(
                f"95% interval {interval[0]:.1%} to {interval[1]:.1%}  \n"
                f"Majority-class baseline {percent(summary['majority_baseline'][score])}"
            )
