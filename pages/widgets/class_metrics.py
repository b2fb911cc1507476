"""How a classifier's score is shown."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from core.evaluation.tables import percent


def estimate_metric(
    label: str, figures: Mapping[str, Any], score: str, hint: str | None = None
) -> None:
    """With its interval, and the majority-class baseline if `figures` has one."""
    with st.container(gap=None):
        st.metric(label, percent(figures[score]), help=hint)
        if interval := figures[f"{score}_interval"]:
            baseline = figures.get("majority_baseline")
            beside = f"  \nMajority-class baseline {percent(baseline[score])}" if baseline else ""
            st.caption(f"95% interval {interval[0]:.1%} to {interval[1]:.1%}{beside}")
