"""Heat maps for any classifier, and how much of their heat falls on the lesion."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..classification.classifier import BATCH, Classifier, scaled
from ..imaging.arrays import Array, Image, Mask, resize, size_of
from ..progress import Progress, silent
from ..workspace import Workspace
from ..workspace.images import ImageRecord
from .models import load_segmenter

if TYPE_CHECKING:
    from ..evaluation.explanations import Explainer

METHODS = {
    "grad-cam": "Grad-CAM",
    "grad-cam++": "Grad-CAM++",
    "score-cam": "Score-CAM",
    "saliency": "Saliency",
    "occlusion": "Occlusion",
}
BY_LAYER = "grad-cam", "grad-cam++", "score-cam"
CELLS = 6
_loading = threading.Lock()


def methods_for(classifier: Classifier) -> list[str]:
    return list(METHODS) if classifier.explained_layers else ["occlusion"]


@lru_cache(maxsize=2)
def _explainer(classifier: Classifier) -> Explainer:
    from ..evaluation.explanations import Explainer

    return Explainer(classifier.model)


def _occlusion(classifier: Classifier, prepared: Image, target: int) -> Array:
    """How far the class's log odds fall when a cell is painted the image's median colour."""
    edges = np.linspace(0, len(prepared), CELLS + 1).round().astype(int)
    covered = np.repeat(prepared[None], CELLS**2 + 1, axis=0)
    colour = np.median(prepared, axis=(0, 1))
    for cell, (row, column) in enumerate(np.ndindex(CELLS, CELLS)):
        covered[cell, edges[row] : edges[row + 1], edges[column] : edges[column + 1]] = colour
    batches = (covered[start : start + BATCH] for start in range(0, len(covered), BATCH))
    odds = np.concatenate([classifier.log_odds(classifier.layer_outputs(b)) for b in batches])
    centred = odds[:, target] - odds.mean(axis=1)
    return (centred[-1] - centred[:-1]).reshape(CELLS, CELLS)


def heat_for(
    classifier: Classifier,
    image: Image,
    target: int,
    method: str | None = None,
    layer: str | None = None,
) -> Array | None:
    """From 0 to 1 at the image's size. None if no region speaks for class `target`.

    By default Grad-CAM at the last map, whose first use imports TensorFlow.
    """
    method, prepared = method or methods_for(classifier)[0], classifier.prepared(image)
    if method == "occlusion":
        evidence = _occlusion(classifier, prepared, target)
    else:
        with _loading:
            explainer = _explainer(classifier)
        last = classifier.explained_layers[-1]
        inputs = scaled(prepared[None], classifier.model.card["scaler"])
        last_map = classifier.layer_outputs(prepared[None])[last]
        evidence = explainer(method, inputs, last_map, target, layer or last)
    evidence = np.nan_to_num(evidence, posinf=0).clip(0).astype(np.float32)
    if evidence.max() <= 0:
        return None
    heat, box = np.zeros(image.shape[:2], np.float32), classifier.preparation.box(image)
    heat[box] = resize(evidence, size_of(heat[box]))
    return heat / heat.max()


def lesion_mask(workspace: Workspace, image: ImageRecord, pixels: Image) -> Mask:
    """At the size of `pixels`: the image's current mask, or else the U-Net's."""
    if mask_id := workspace.images.get(image.id).mask_id:  # an evaluation's record may be older
        return workspace.masks.pixels(mask_id, size_of(pixels))
    return load_segmenter(workspace)(pixels).mask(size_of(pixels))


def share_inside(heat: Array, lesion: Mask) -> float:
    return float(heat[lesion].sum() / heat.sum())


@dataclass(frozen=True)
class Attention:
    image: ImageRecord
    inside: float
    """The share of the heat."""
    area: float
    """The lesion's share of the image, which is the heat that an even map would put there."""

    @property
    def elsewhere(self) -> bool:
        return self.inside < self.area


def survey(
    workspace: Workspace,
    classifier: Classifier,
    targets: Sequence[tuple[ImageRecord, int]],
    method: str,
    layer: str | None,
    progress: Progress = silent,
) -> list[Attention]:
    """For each image and a class. One with no heat map or no lesion is passed over."""
    found = []
    for done, (image, target) in enumerate(targets):
        progress(done / len(targets), f"Heat map {done + 1} of {len(targets)}")
        pixels = workspace.images.pixels(image)
        heat = heat_for(classifier, pixels, target, method, layer)
        lesion = lesion_mask(workspace, image, pixels)
        if heat is not None and lesion.any():
            found.append(Attention(image, share_inside(heat, lesion), float(lesion.mean())))
    return found
