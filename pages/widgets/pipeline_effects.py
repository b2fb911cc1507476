"""What a pipeline changes downstream, on one image and over a dataset, and keeping it."""

from collections.abc import Mapping
from urllib.parse import urlencode

import streamlit as st

from core.classification.classifier import Classifier
from core.datasets.classes import ClassTable
from core.evaluation.mask_scores import dice
from core.imaging.arrays import Array, Mask, size_of
from core.imaging.overlays import BLUE, GREEN, WHITE, heat_map, outline
from core.imaging.pipeline import Pipeline, Step
from core.imaging.writing import png_bytes
from core.memory import pixel_cache
from core.workflows import preprocessing
from core.workflows.examining import Classified
from core.workflows.explaining import heat_for
from core.workflows.models import in_use, load_classifier, model_path
from core.workflows.preprocessing import MEASURES, SAMPLE, Experiment, Source, mask_by, stage
from core.workflows.segmenter_scores import trusted_mask_id
from core.workflows.segmenting import Proposer
from core.workspace.datasets import Dataset
from core.workspace.images import ImageRecord
from core.workspace.models import SHIPPED

from .class_probabilities import probability_bars
from .context import open_workspace, visitor
from .pictures import at_side, legend, picture
from .text import plain, progress_bar, research_notice

OUTLINES = {"hmb-mas": GREEN, "unet": BLUE}


@pixel_cache(8)
def _classified(source: Source, steps: tuple[Step, ...], by: Classifier, drawn: bool) -> Classified:
    return Classified.of(by, stage(source, steps), drawn)


@pixel_cache(8)
def _heat(source: Source, steps: tuple[Step, ...], by: Classifier, target: int) -> Array | None:
    return heat_for(by, stage(source, steps), target)


def _masks(source: Source, versions: dict[str, tuple[Step, ...]], truth: Mask | None) -> None:
    proposers = {method: Proposer(open_workspace(), method) for method in OUTLINES}
    first: dict[str, Mask] = {}
    for column, (when, steps) in zip(st.columns(2), versions.items(), strict=True):
        pixels, scores = stage(source, steps), []
        drawn = at_side(pixels, 560)
        drawn = drawn if truth is None else outline(drawn, truth, WHITE)
        for method, colour in OUTLINES.items():
            mask = mask_by(proposers[method], pixels)
            drawn, against = (
                outline(drawn, mask, colour),
                first.get(method) if truth is None else truth,
            )
            first.setdefault(method, mask)
            if not mask.any():
                scores.append(f"{MEASURES[method]} gives no mask")
            elif against is not None:
                scores.append(f"{MEASURES[method]} Dice {dice(mask, against):.3f}")
        with column:
            picture(drawn, f"{when}: the masks", f"**{when}.** {', '.join(scores)}")
    legend({"HMB-MAS": GREEN, "U-Net": BLUE} | ({} if truth is None else {"Reference": WHITE}))
    if truth is None:
        st.caption("This image has no reference mask, so Dice compares after with before.")


def downstream(image: ImageRecord, source: Source, pipeline: Pipeline) -> None:
    workspace, versions = open_workspace(), {"Before": (), "After": pipeline.active}
    truth_id = trusted_mask_id(workspace, image)
    with st.container(key="downstream", gap="xsmall"):
        truth = workspace.masks.pixels(truth_id, size_of(source.clean)) if truth_id else None
        _masks(source, versions, truth)
    classifier = load_classifier(workspace)
    synthetic = workspace.datasets.get(image.dataset_id).synthetic
    titles = list(map(ClassTable(workspace).title, classifier.classes))
    for column, (when, steps) in zip(st.columns(2), versions.items(), strict=True):
        found, (bars, shown) = _classified(source, steps, classifier, synthetic), column.columns(2)
        if found.unfamiliar:
            bars.caption(f"{when}, the classifier finds it unfamiliar, and gives no class.")
            continue
        with bars:
            probability_bars(found.ranking(titles)[:4])
        with shown:
            if (
                heat := _heat(source, steps, classifier, int(found.probabilities.argmax()))
            ) is None:
                st.caption("No region speaks for the first class.")
            else:
                picture(heat_map(stage(source, steps), heat), f"{when}: the heat map")
    research_notice()


def does_it_help(dataset: Dataset, pipeline: Pipeline, damage: Mapping[str, float]) -> None:
    workspace = open_workspace()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measure = st.selectbox("Does it help", MEASURES, 1, MEASURES.__getitem__, width=200)
        limit = st.number_input(
            "Images, at most",
            2,
            20 if visitor() else 100_000,
            20 if visitor() else SAMPLE,
            width=150,
        )
        hint = "Choosing a pipeline by the test part would spoil that part for scoring."
        with_test = st.checkbox("Use the test part too", help=hint)
        asked = dataset.id, pipeline, dict(damage), measure, limit, with_test
        run = st.button("Find out", type="primary", disabled=not pipeline.active)

    def basis() -> object:
        models = [model_path(workspace, in_use(workspace, task)) for task in SHIPPED]
        return asked, models, workspace.images.revision(dataset.id, "label", "mask_id")

    if run:
        with progress_bar("Starting") as progress:
            experiment = Experiment(workspace, pipeline, damage, limit, with_test, progress)
            st.session_state.experiment = experiment.on(dataset, measure), basis()
    found, answered = st.session_state.get("experiment", (None, None))
    if found is None or answered != basis():
        st.caption(f"Scores a sample of {plain(dataset.title)} with and without the steps.")
        return
    with st.container(horizontal=True):
        st.metric(f"{found['score']} without", f"{found['before']:.3f}")
        st.metric(f"{found['score']} with", f"{found['after']:.3f}", f"{found['change']:+.3f}")
        st.metric("Images", f"{found['n']:,}")
    if found["n"] < 10:
        st.markdown("**Too few images to tell.**")
        return
    low, high = found["change_interval"]
    verdict = "It helps" if low > 0 else "It hurts" if high < 0 else "No clear effect"
    if not low <= 0 <= high and abs(found["change"]) < 0.005:
        verdict += ", but barely"
    st.markdown(f"**{verdict}.** The paired change's 95% interval is {low:+.3f} to {high:+.3f}.")


def keep(source: Source, pipeline: Pipeline) -> None:
    workspace, as_it_is = (
        open_workspace(),
        Source((*source.identity[:2],), source.clean, source.clean),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not visitor():
            name = st.text_input(
                "Name", max_chars=100, placeholder="To use it in training", width=240
            )
            if st.button("Save", type="primary"):
                preprocessing.save_pipeline(workspace, name, pipeline)
                st.rerun()
        pixels = png_bytes(stage(as_it_is, pipeline.active))
        st.download_button("Download the image", pixels, "preprocessed.png", on_click="ignore")
    for name, saved in preprocessing.saved_pipelines(workspace).items():
        if saved == pipeline:
            row = st.container(horizontal=True, vertical_alignment="center")
            row.markdown(f":green-badge[Saved] as {plain(name)}. The Train page offers it.")
            forget = preprocessing.forget_pipeline
            row.button("Delete", f"forget-{name}", on_click=forget, args=(workspace, name))
    st.caption("This page's address holds the pipeline, and so does this link:")
    st.code(f"{st.context.url}?{urlencode({'pipeline': pipeline})}", None, wrap_lines=True)
    st.caption("Python that gives the same pixels:")
    st.code(pipeline.python(), "python")
