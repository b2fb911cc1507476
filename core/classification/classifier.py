"""A classifier's model file, ready to predict. It imports no Keras unless its layers need it."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from ..errors import UserError
from ..imaging.arrays import Array, Image, resize
from ..imaging.scalers import scale
from ..networks.backbones import IMAGENET_MEAN, IMAGENET_SD
from ..networks.inference import predictor
from ..networks.model_file import ModelFile
from .settings import IMAGENET

BATCH = 16


def scaled(images: Array, scaler: str) -> Array:
    """A batch of 0-255 images as a network's float32 input."""
    if scaler != IMAGENET:
        return np.stack([scale(image, scaler) for image in images])
    # Whole rows, because NumPy is slow to broadcast over an axis of three.
    mean, sd = (np.full(images.shape[2:], v, np.float32) for v in (IMAGENET_MEAN, IMAGENET_SD))
    return (np.ascontiguousarray(images) - mean) / sd


def softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=float)
    return odds / odds.sum(axis=1, keepdims=True)


class Classifier:
    def __init__(self, model: ModelFile) -> None:
        if model.card["task"] != "classifier":
            raise UserError(f"That model is a {model.card['task']}, and this needs a classifier.")
        self.model = model
        self.classes: list[str] = model.card["classes"]
        self._predict = predictor(model, exact=True)

    def inputs(self, images: Iterable[Image]) -> Array:
        side = self.model.input_side
        batch = np.stack([resize(image, (side, side)) for image in images])
        return scaled(batch, self.model.card["scaler"])

    def probabilities(self, images: Iterable[Image]) -> Array:
        """(images, classes). It holds only a few of the images at a time."""
        remaining = iter(images)
        logits = [np.zeros((0, len(self.classes)), np.float32)]
        while batch := list(islice(remaining, BATCH)):
            logits.append(self._predict(self.inputs(batch)))
        return softmax(np.concatenate(logits))
