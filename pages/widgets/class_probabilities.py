"""A classifier's probabilities for one image, as bars."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from core.evaluation.tables import chance

SHOWN_CLASSES = 7


def probability_bars(ranking: Sequence[tuple[str, float]]) -> None:
    rows = (
        f"<div><span>{escape(title)}</span> <b>{chance(share)}</b>"
        f'<i style="width: {share:.1%}"></i></div>'
        for title, share in ranking[:SHOWN_CLASSES]
    )
    st.html(f'<div class="chances">{"".join(rows)}</div>')
