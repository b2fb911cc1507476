"""A segmenter's scores on the Evaluate page, and its masks from the worst up."""

import streamlit as st

from core.imaging.arrays import fit_within, size_of
from core.imaging.overlays import BLUE, WHITE, outline
from core.workflows.models import load_segmenter
from core.workflows.segmenter_scores import SegmenterScores, evaluate_segmenter
from core.workspace.datasets import Dataset

from .context import open_workspace
from .pictures import at_side, legend, page_of, picture, tiles
from .selection import open_page
from .text import DICE, JACCARD, empty_state, plain, progress_bar, research_notice

PER_PAGE = 12
HEADLINES = {
    "jaccard": ("Jaccard", JACCARD),
    "dice": ("Dice", DICE),
    "thresholded_jaccard": ("Thresholded Jaccard", "An image below 0.65 counts as 0."),
    "sensitivity": ("Sensitivity", "The share of the lesion that the mask covers."),
    "specificity": ("Specificity", "The share of the skin that the mask leaves out."),
    "hd95": ("HD95 (pixels)", "95% of each outline lies within this distance of the other."),
}
ABBREVIATIONS = ("auc", "mae", "mse", "rmse", "msle", "kl")


def _title(metric: str) -> str:
    words = [word.upper() if word in ABBREVIATIONS else word for word in metric.split("_")]
    title = " ".join(words).replace("iou", "IoU").replace("dice", "Dice").replace("jacc", "Jacc")
    return title[0].upper() + title[1:]


def _figures(scores: SegmenterScores) -> None:
    summary = scores.summary()
    with st.container(horizontal=True):
        for key, (title, hint) in HEADLINES.items():
            digits = 1 if key == "hd95" else 3
            text = "undefined" if summary[key] is None else f"{summary[key]:.{digits}f}"
            st.metric(title, text, help=hint)
    low, high = summary.pop("jaccard_interval")
    st.caption(
        f"Means over {summary['n']:,} images; Jaccard's 95% interval is {low:.3f} to {high:.3f}. "
        f"Left out as seen in training: {scores.excluded:,}."
    )
    rest = [key for key in summary if key not in (*HEADLINES, "n", "excluded", "missing")]
    st.expander("Pooled scores and the papers' other metrics").dataframe(
        {"Metric": [_title(key) for key in rest], "Value": [summary[key] for key in rest]},
        placeholder="undefined",
    )


def _gallery(model: str, scores: SegmenterScores) -> None:
    workspace, ranked = open_workspace(), scores.worst_first()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Worst first", anchor=False, width="content")
        legend({"Predicted": BLUE, "Reference": WHITE})
        shown = ranked[page_of(len(ranked), PER_PAGE, "worst")]
    for scored, place in zip(shown, tiles(4), strict=False):
        pixels = workspace.images.pixels(scored.image)
        drawn = at_side(pixels, 480)
        drawn = outline(
            drawn,
            workspace.masks.pixels(scored.truth_id, fit_within(scored.image.size, 960)),
            WHITE,
        )
        drawn = outline(drawn, load_segmenter(workspace, model)(pixels).mask(size_of(drawn)), BLUE)
        with place.container(gap="xxsmall", key=f"tile_{scored.image.id}"):
            picture(drawn, scored.image.stem)
            label = f"Jaccard {scored.score.jaccard:.2f} · {plain(scored.image.stem)}"
            if st.button(label, key=f"worst_{scored.image.id}", type="tertiary"):
                open_page("correct", scored.image)


def segmenter_report(model: str, dataset: Dataset) -> None:
    workspace = open_workspace()
    if not workspace.gallery.summary(dataset.id).masks:
        empty_state("This dataset has no masks to score against.", "correct", "Draw some")
    segmenter = load_segmenter(workspace, model)

    def subject() -> object:
        """Scores stand only while the model's file and the dataset's masks are the same."""
        return segmenter, workspace.images.revision(dataset.id, "mask_id", "reference_id")

    scored_subject, scores = st.session_state.get("segmenter_scores", (None, None))
    if scores is None or scored_subject != subject():
        st.markdown(
            "Scores this segmenter against the dataset's imported and edited masks, "
            "leaving out every image that it learned from."
        )
        if not st.button("Score the masks", type="primary"):
            return
        with progress_bar("Scoring") as progress:
            for_many = load_segmenter(workspace, model, many=True)
            scores = evaluate_segmenter(workspace, for_many, dataset, progress)
        st.session_state.segmenter_scores = subject(), scores
        st.rerun()
    if scores.images:
        _figures(scores)
        _gallery(model, scores)
    else:
        st.info(
            f"The model learned from all {scores.excluded:,} of these images, so none is scored."
        )
    research_notice()
