"""One search on the Runs page, beside others, or replayed from its record."""

from dataclasses import replace
from statistics import mean

import plotly.graph_objects as go
import streamlit as st

from core.classification.presets import PRESETS
from core.classification.trials import Trial, winner
from core.evaluation.tables import percent, with_interval
from core.workflows.run_words import rough_duration
from core.workflows.search_request import Request
from core.workspace.runs import Run

from . import search_figures, shelf
from .classifier_run import outcome, provenance
from .context import visitor
from .pictures import chart, lazy_tabs
from .text import plain


def _overview(run: Run, trials: list[Trial], request: Request) -> None:
    if best := winner(trials):
        plotted, summary = st.columns([2, 1], gap="medium")
        with plotted:
            search_figures.progress(trials, request)
        with summary:
            standing = "Winner" if run.state == "finished" else "Best so far"
            st.metric(
                f"{standing}: trial {best['trial']}. {search_figures.score_title(request)}",
                percent(best["score"]),
                help="The search chose by this score, so unlike the test it flatters the winner.",
            )
            outcome(run)
    search_figures.table(trials, request)


def _side_by_side(run: Run) -> None:
    searches = {other.id: other for other in shelf.runs() if other.kind == "search"}
    alike = [n for n, other in searches.items() if other.facts.get("split") == run.facts["split"]]
    chosen = st.multiselect(
        "Searches", searches, alike[:6], lambda n: shelf.run_title(searches[n]), f"beside-{run.id}"
    )
    rows, figure = [], go.Figure()
    for other in map(searches.__getitem__, chosen):
        trials, request = shelf.steps(other), Request(**other.settings)
        best, test = winner(trials), other.facts.get("result", {}).get("test")
        figure.add_trace(search_figures.best_so_far(trials, shelf.run_title(other), True))
        rows.append(
            {
                "Search": shelf.run_title(other),
                "Space": PRESETS[request.space].title,
                "Trials": len(trials),
                "Training (s)": round(sum(trial["seconds"] for trial in trials)),
                "Best on validation": percent(best["score"]) if best else None,
                "Test balanced accuracy": test and with_interval(test, "balanced_accuracy"),
            }
        )
    if rows:
        chart(
            figure,
            "The searches' best so far",
            "Seconds of training",
            "Validation score",
            290,
            ".1%",
        )
        st.dataframe(rows, placeholder="–")
    bases = {(searches[n].facts.get("split"), searches[n].settings["objective"]) for n in chosen}
    if len({basis for basis in bases if basis[0]}) > 1:
        st.caption("These differ in their images or objective, so their scores do not compare.")


def _settings(run: Run, request: Request) -> None:
    preset, name = PRESETS[request.space], shelf.dataset_name(run)
    st.markdown(
        f"**{preset.title}** space, at {request.size}×{request.size} pixels. {preset.summary}"
    )
    if visitor():  # a cluster's address is not theirs to know
        request = replace(request, ray=None)
    provenance(run, name and request.command(name))


def search_run(run: Run, trials: list[Trial] | None = None) -> None:
    trials, request = shelf.steps(run) if trials is None else trials, Request(**run.settings)
    if not trials:
        st.caption("Trials appear here as they finish." if run.active else "No trial finished.")
        _settings(run, request)
        return
    facts = [f"{len(trials)} of {request.trials} trials finished"]
    if run.state == "running" and len(trials) > 1:  # the first also paid for the start
        each = mean(trial["seconds"] for trial in trials[1:]) / run.facts.get("width", 1)
        facts.append(f"{rough_duration(each * (request.trials - len(trials)))} left")
    if memory := trials[-1]["memory"]:
        facts.append(f"{memory / 1000:.1f} GB of memory")
    st.caption(" · ".join(facts))
    views = {
        "Trials": lambda: _overview(run, trials, request),
        "Learning curves": lambda: search_figures.curves(trials, request),
        "What mattered": lambda: search_figures.settings(trials, request),
        "Side by side": lambda: _side_by_side(run),
        "Settings": lambda: _settings(run, request),
    }
    lazy_tabs(views, "search_view")


def recorded_run(run: Run) -> None:
    trials, replaying = shelf.steps(run), "replayed" in st.session_state
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f":violet-badge[Recorded] &nbsp; A real search that ships with LesionLab, without its "
            f"images or model. It took {run.seconds:.0f} s on: {plain(run.facts['device'])}.",
            width="stretch",
        )
        st.button(
            "Replay",
            icon=":material/replay:",
            on_click=st.session_state.update,
            kwargs={"replayed": 0},
        )

    @st.fragment(run_every=0.8 if replaying else None)
    def show() -> None:
        if not replaying:
            search_run(run, trials)
            return
        st.session_state.replayed = count = st.session_state.get("replayed", len(trials)) + 1
        if count > len(trials):
            del st.session_state.replayed
            st.rerun()
        search_run(replace(run, state="queued"), trials[:count])

    show()
