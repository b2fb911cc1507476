"""A classifier's model file, ready to predict. It imports no Keras unless its layers need it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched

import numpy as np

from ..imaging.arrays import Array, Image
from ..imaging.scalers import scale
from ..networks.backbones import BACKBONES, PRETRAINING_SCALERS
from ..networks.inference import tapped_predictor
from ..networks.model_file import ModelFile
from ..parallel import in_parallel
from .familiarity import Familiarity, middle
from .pixel_statistics import pixel_statistics
from .preparation import Preparation

BATCH = 16
DOUBT = 0.9
"""How much of an unfamiliar image's probability is spread evenly over the classes."""


def scaled(images: Array, scaler: str) -> Array:
    """A batch of 0-255 images as a network's float32 input."""
    if scaler not in PRETRAINING_SCALERS:
        return np.stack([scale(image, scaler) for image in images])
    # Whole rows, because NumPy is slow to broadcast over an axis of three.
    mean, sd = (np.full(images.shape[2:], v, np.float32) for v in PRETRAINING_SCALERS[scaler])
    return (np.ascontiguousarray(images) - mean) / sd


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=float)
    return odds / odds.sum(axis=1, keepdims=True)


def member_probabilities(outputs: Array, kinds: Sequence[str]) -> Array:
    """(members, images, classes), from members' `logits` or `scores` side by side."""
    members = []
    for kind, output in zip(kinds, np.split(outputs, len(kinds), axis=1), strict=True):
        positive = output.clip(0).astype(float) + 1e-9
        members.append(softmax(output) if kind == "logits" else positive / positive.sum(1)[:, None])
    return np.array(members)


@dataclass(frozen=True)
class Verdicts:
    if_familiar: Array
    """(images, classes) probabilities, on trust that each image is of some class."""
    unfamiliar: Array
    """(images,): unlike the model's training images. Always false if it cannot tell."""

    @cached_property
    def probabilities(self) -> Array:
        """Nearly even for an unfamiliar image, though still in the same order."""
        doubt = DOUBT * self.unfamiliar[:, None]
        return (1 - doubt) * self.if_familiar + doubt / self.if_familiar.shape[1]


class Classifier:
    def __init__(self, model: ModelFile) -> None:
        card = model.card
        self.model, self.preparation = model, Preparation.of(card)
        self.classes: list[str] = card["classes"]
        self._familiarity = Familiarity.of(model)
        watched = self._familiarity.layers if self._familiarity else []
        self._taps = list(dict.fromkeys([model.output, *watched, *self.explained_layers[-1:]]))
        self._predict = tapped_predictor(model, self._taps)

    @property
    def explained_layers(self) -> list[str]:
        """Shallowest first. Empty if no gradient leads from the image to the probabilities."""
        card = self.model.card
        if "last_map" not in card:
            return []
        backbone = BACKBONES.get(card.get("backbone", ""))
        names = {layer["name"] for layer in self.model.layers}
        taps = [tap for tap in backbone.taps[2:5] if tap in names] if backbone else []
        return [*filter(None, taps), card["last_map"]]

    def prepared(self, image: Image) -> Image:
        return self.preparation(image, self.model.input_side)

    def layer_outputs(self, prepared: Array) -> dict[str, Array]:
        inputs = [scaled(prepared, self.model.card["scaler"])]
        if self.model.card.get("statistics"):
            inputs.append(pixel_statistics(prepared))
        return dict(zip(self._taps, self._predict(*inputs), strict=True))

    def log_odds(self, outputs: dict[str, Array]) -> Array:
        output = outputs[self.model.output]
        if members := self.model.card.get("members"):
            return np.log(member_probabilities(output, list(members.values())).mean(axis=0) + 1e-12)
        return output

    def _views(self, prepared: Array) -> list[Array]:
        if self.model.card.get("flips"):  # so that mirroring an image changes nothing
            return [prepared, prepared[:, ::-1], prepared[:, :, ::-1], prepared[:, ::-1, ::-1]]
        return [prepared]

    def looks(self, prepared: Array) -> tuple[Array, Array]:
        """Uncalibrated log odds, and which images are unfamiliar both whole and in the middle."""
        views = self._views(prepared)
        outputs = self.layer_outputs(np.concatenate(views))
        log_odds = self.log_odds(outputs).reshape(len(views), len(prepared), -1).mean(axis=0)
        if self._familiarity is None:
            return log_odds, np.zeros(len(prepared), bool)
        unfamiliar = self._familiarity.unfamiliar(outputs, len(views))
        if unfamiliar.any() and self._familiarity.wider:  # format 1's limit is for one look
            middles = self._views(np.stack([middle(image) for image in prepared[unfamiliar]]))
            outputs = self.layer_outputs(np.concatenate(middles))
            unfamiliar[np.flatnonzero(unfamiliar)] = self._familiarity.unfamiliar(
                outputs, len(middles)
            )
        return log_odds, unfamiliar

    def verdicts_on_prepared(self, prepared: Iterable[Image]) -> Verdicts:
        """It holds only a few of the images at a time."""
        size = BATCH // (4 if self.model.card.get("flips") else 1)
        looks = [(np.zeros((0, len(self.classes))), np.zeros(0, bool))]
        looks += (self.looks(np.stack(batch)) for batch in batched(prepared, size, strict=False))
        log_odds, unfamiliar = map(np.concatenate, zip(*looks, strict=True))
        return Verdicts(softmax(log_odds / self.model.card.get("temperature", 1)), unfamiliar)

    def __call__(self, images: Iterable[Image]) -> Verdicts:
        return self.verdicts_on_prepared(in_parallel(self.prepared, images))
