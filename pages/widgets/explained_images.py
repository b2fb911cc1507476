"""An evaluation's images, with heat maps, and a survey of where the heat falls."""

from dataclasses import dataclass
from functools import lru_cache
from statistics import mean

import numpy as np
import streamlit as st

from core.classification.classifier import Classifier
from core.datasets.classes import ClassTable
from core.evaluation.tables import chance
from core.imaging.arrays import Array
from core.imaging.overlays import WHITE, heat_map, outline
from core.workflows.classifier_scores import Evaluation
from core.workflows.explaining import (
    BY_LAYER,
    METHODS,
    heat_for,
    lesion_mask,
    methods_for,
    share_inside,
    survey,
)
from core.workflows.models import load_classifier
from core.workspace.images import ImageRecord

from .context import owners_workspace, visitor
from .pictures import at_side, page_of, picture, tiles
from .selection import open_page
from .text import plain, progress_bar

SHOWN = 6
HEAT_HELP = "Yellow marks the regions that spoke most for the class, and purple the least."
DEPTHS = "Early", "Middle", "Late"


@dataclass(frozen=True)
class Look:
    method: str
    layer: str | None
    target: int | None = None
    """None is each image's predicted class."""
    opacity: float = 0.5


@lru_cache(maxsize=4 * SHOWN)
def _heat(
    by: Classifier, image_id: int, target: int, method: str, layer: str | None
) -> Array | None:
    images = owners_workspace().images
    return heat_for(by, images.pixels(images.get(image_id)), target, method, layer)


def _method_and_layer(classifier: Classifier) -> tuple[str, str | None]:
    offered = methods_for(classifier)[: 1 if visitor() else None]
    method = st.selectbox("Method", offered, format_func=METHODS.__getitem__)
    if method not in BY_LAYER:
        return method, None
    *earlier, last = classifier.explained_layers
    titles = {last: "Last"} | dict(zip(earlier[::-1], DEPTHS[::-1], strict=False))
    return method, st.selectbox("Layer", titles, format_func=titles.__getitem__)


def _look(classifier: Classifier, titles: list[str]) -> Look | None:
    if not st.toggle("Heat maps", help=HEAT_HELP):
        return None
    with st.container(horizontal=True):
        method, layer = _method_and_layer(classifier)
        numbers = range(len(titles))
        target = st.selectbox("Class", numbers, None, titles.__getitem__, placeholder="Predicted")
        return Look(method, layer, target, st.slider("Opacity", 0, 100, 50, 5, "%d%%") / 100)


def _explained(
    classifier: Classifier, image: ImageRecord, target: int, title: str, look: Look
) -> None:
    workspace = owners_workspace()
    pixels = workspace.images.pixels(image)
    with st.spinner("Drawing the heat map"):
        heat = _heat(classifier, image.id, target, look.method, look.layer)
    lesion, drawn = lesion_mask(workspace, image, pixels), at_side(pixels, 520)
    if heat is None:
        picture(
            drawn,
            "The image, with no heat map",
            f"No heat map: no region speaks for {plain(title)}.",
        )
    else:
        drawn = outline(heat_map(drawn, heat, look.opacity), lesion, WHITE)
        picture(
            drawn,
            f"{METHODS[look.method]} for {title}",
            f"{share_inside(heat, lesion):.0%} on the lesion",
        )


def _tiles(
    evaluation: Evaluation,
    model: str,
    positions: list[int],
    key: str,
    across: int,
    look: Look | None,
) -> None:
    assert evaluation.verdicts
    workspace, found = owners_workspace(), evaluation.predictions
    classifier, table = load_classifier(workspace, model), ClassTable(workspace)
    grid = st.container(key="cell_images")
    shown = positions[page_of(len(positions), SHOWN, key)]
    with grid:
        for at, place in zip(shown, tiles(across), strict=False):
            image, target = (
                evaluation.images[at],
                int(evaluation.verdicts.probabilities[at].argmax()),
            )
            name = image.file_name
            with place, st.container(gap="xxsmall"):
                if look:
                    target = target if look.target is None else look.target
                    _explained(
                        classifier, image, target, table.title(classifier.classes[target]), look
                    )
                else:
                    picture(workspace.images.pixels(image), name)
                label = f"{plain(name)} · {chance(found.confidence[at])}"
                hint = "The predicted class's probability. Click to examine the image."
                if st.button(
                    label, f"open-{image.id}", hint, type="tertiary", disabled=bool(visitor())
                ):
                    open_page("examine", image)
                if across == SHOWN:
                    truth, said = (
                        plain(found.classes[n[at]]) for n in (found.truth, found.predicted)
                    )
                    st.caption(f"{truth}, predicted as {said}")


def gallery(
    evaluation: Evaluation, model: str, positions: list[int], key: str, across: int
) -> None:
    classifier = load_classifier(owners_workspace(), model)
    look = _look(classifier, list(map(ClassTable(owners_workspace()).title, classifier.classes)))
    if positions:
        _tiles(evaluation, model, positions, key, across, look)
    else:
        st.caption("No image falls here.")


def attention(evaluation: Evaluation, model: str) -> None:
    workspace, images = owners_workspace(), evaluation.images
    classifier = load_classifier(workspace, model)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        look = Look(*_method_and_layer(classifier))
        count = st.number_input("Images to sample", 1, len(images), min(100, len(images)))
        if st.button("Measure", type="primary"):
            assert evaluation.verdicts
            predicted = evaluation.verdicts.probabilities.argmax(axis=1)
            sample = np.random.default_rng(0).permutation(len(images))[:count]
            chosen = [(images[i], int(predicted[i])) for i in sample]
            with progress_bar("Starting") as progress:
                found = survey(workspace, classifier, chosen, look.method, look.layer, progress)
            st.session_state.attention = (evaluation, look, count), found
    asked, found = st.session_state.get("attention", (None, []))
    if asked != (evaluation, look, count):
        st.caption("Measures how much of the predicted class's heat falls on the lesion.")
        return
    if not found:
        st.caption("None of these images has both a heat map and a lesion.")
        return
    elsewhere = sorted(
        (one for one in found if one.elsewhere), key=lambda one: one.inside / one.area
    )
    st.markdown(
        f"Over {len(found):,} images, **{mean(one.inside for one in found):.0%}** of the heat is "
        f"on the lesion, which covers {mean(one.area for one in found):.0%} of the image. In "
        f"**{len(elsewhere):,}** it looks elsewhere: the lesion gets under an even share."
    )
    places = {image.id: place for place, image in enumerate(images)}
    _tiles(evaluation, model, [places[one.image.id] for one in elsewhere], "elsewhere", SHOWN, look)
