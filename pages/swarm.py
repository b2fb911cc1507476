"""How the optimisers move, and whether they beat drawing at random."""

import streamlit as st

from core.search.landscapes import LANDSCAPES, Landscape
from core.search.optimisers import OPTIMISERS
from pages.widgets.pictures import chart
from pages.widgets.swarm_figures import SEEDS, animation, race

swarms = {name: one.title for name, one in OPTIMISERS.items() if one.step}
st.title("Swarm")
controls, flying, racing = st.columns([5, 9, 9], gap="medium")
with controls, st.container(gap="xsmall"):
    optimiser = st.selectbox("Optimiser", swarms, format_func=swarms.__getitem__)
    name = st.selectbox("Landscape", LANDSCAPES)
    optimum = (
        st.slider("Optimum, across", 0.0, 1.0, 0.7, 0.05),
        st.slider("Optimum, up", 0.0, 1.0, 0.4, 0.05),
    )
    size, iterations = st.slider("Members", 4, 20, 10), st.slider("Iterations", 3, 30, 10)
    seed = st.number_input("Seed", 0, 2**31)
landscape = Landscape(name, optimum)

with flying:
    figure = animation(optimiser, landscape, size, iterations, seed)
    st.plotly_chart(figure, config={"displayModeBar": False}, alt="The swarm on the landscape")
    st.caption("Darker is better. The star is the optimum, and the ring the best point so far.")
with racing:
    dimensions = st.segmented_control(
        "Settings to tune",
        [2, 5, 15],
        default=15,
        required=True,
        help="The race is in this many dimensions. The papers tune 14 or 15 settings.",
    )
    figure, ours, random = race(optimiser, landscape, dimensions, size, iterations)
    chart(figure, "Convergence against random search", "Evaluations", "Best cost so far", 330)
    st.markdown(
        f"Over {SEEDS} seeds, the median final cost is **{ours:.2g}**, and **{random:.2g}** "
        "at random. The bands hold the middle half of the seeds."
    )
    st.caption(
        "Move the optimum to (0, 0) and back. Hawks, sparrows and finches drift toward zero "
        "whatever the cost, which looks like skill on test functions whose optimum is there. In "
        "a real search, zero is only each setting's first option."
    )
