"""A segmenter's training on the Runs page: curves, samples, and the choice to use it."""

import plotly.graph_objects as go
import streamlit as st

from core.imaging.overlays import BLUE, WHITE
from core.workflows.model_sharing import use_model
from core.workflows.models import SHIPPED_UNET, in_use, model_title
from core.workflows.segmenter_training import SAMPLES, command
from core.workspace.runs import Run

from . import shelf
from .classifier_run import provenance
from .context import open_workspace, owners_workspace, visitor
from .pictures import chart, legend
from .text import JACCARD, plain, research_notice


def epoch_charts(run: Run, titles: dict[str, str]) -> None:
    if not (steps := shelf.steps(run)):
        return
    for column, (key, title) in zip(st.columns(2), titles.items(), strict=True):
        x, y = [step["epoch"] for step in steps], [step[key] for step in steps]
        figure = go.Figure(go.Scatter(x=x, y=y, mode="lines+markers", connectgaps=True))
        with column:
            chart(figure.update_xaxes(dtick=1 + x[-1] // 12), title, "Epoch", title, 240)


def learning_curves(run: Run) -> None:
    epoch_charts(run, {"loss": "Training loss", "jaccard": "Validation Jaccard"})


def _verdict(run: Run) -> None:
    workspace, name = open_workspace(), shelf.model_name(run)
    comparison = run.facts["result"]["comparison"]
    if comparison:
        low, high = comparison["change_interval"]
        with st.container(horizontal=True):
            change = comparison["jaccard"] - comparison["previous_jaccard"]
            st.metric(
                "This model's Jaccard",
                f"{comparison['jaccard']:.3f}",
                f"{change:+.3f}",
                help=JACCARD,
            )
            previous = plain(model_title(run.settings["previous"]))
            st.metric(previous, f"{comparison['previous_jaccard']:.3f}")
            st.metric("Held-out masks", comparison["n"], help="Edited or imported by a person.")
        if comparison["n"] < 10:
            st.caption("So few masks cannot tell the two apart with any certainty.")
        else:
            unclear = ", so it may be chance" * (low <= 0 <= high)
            st.caption(f"The change's 95% interval is {low:+.3f} to {high:+.3f}{unclear}.")
    else:
        st.info(
            "It could not be compared with the previous model. That takes both models, and "
            "held-out masks that a person edited or imported. Correct more masks, then run "
            "`lesionlab evaluate MODEL DATASET --against unet`."
        )
    if name is None or visitor():
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if in_use(workspace, "segmenter") == name:
            st.markdown(":green-badge[In use] This model makes the U-Net masks.")
            label, name = "Go back to the shipped U-Net", SHIPPED_UNET
        else:
            label = "Use this model from now on"
        st.button(label, on_click=use_model, args=(workspace, name))


def segmenter_run(run: Run) -> None:
    if "result" in run.facts:
        with st.container(border=True):
            _verdict(run)
    if sources := run.facts.get("masks"):
        counts = ", ".join(f"{count:,} {source}" for source, count in sources.items())
        st.caption(f"Masks for training and validation: {counts}.")
    learning_curves(run)
    if (samples := owners_workspace().runs.folder(run.id) / SAMPLES).exists():
        st.image(samples.read_bytes(), alt="The latest epoch's predictions")
        legend({"Latest epoch": BLUE, "Reference": WHITE})
        research_notice()
    if name := shelf.dataset_name(run):
        with st.expander("Settings"):
            provenance(run, command(run, name))
