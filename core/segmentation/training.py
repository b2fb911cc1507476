"""Training a segmenter by a recipe."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import keras
import numpy as np
from keras import ops

from ..evaluation.mask_scores import jaccard
from ..imaging.arrays import Array, Image, as_bytes, resize
from ..imaging.overlays import BLUE, WHITE, outline
from ..networks.blocks import Style
from ..networks.blocks_on_cpu import quicken
from ..networks.compact_unet import DECODER
from ..networks.inference import keras_predictor
from ..networks.model_file import ModelFile
from ..networks.openvino_graph import input_ranges
from ..networks.rounding import COARSE, FINEST, coarsened
from ..networks.segmenters import build_segmenter
from ..networks.training import made_ahead, warm_cosine
from . import emphasis
from .examples import Examples
from .recipes import Recipe
from .samples import FRAME, training_view
from .unet import Segmenter, enlarge

LEAST_FOR_CALIBRATION = 20
INHERITED = "several_views", "mirrors", "confidence_line"
EIGHT_BIT = "compact-unet", "convnext-pico"
"""The one convolutional family and backbone whose masks have been checked to survive it."""


def cross_entropy(truth: Any, logits: Any) -> Any:
    return ops.mean(ops.binary_crossentropy(truth, logits, from_logits=True), axis=(1, 2, 3))


def cross_entropy_and_jaccard(truth: Any, logits: Any) -> Any:
    """Jaccard is taken for each image, so that a small lesion counts as much as a large one."""
    probability = ops.sigmoid(logits)
    overlap = ops.sum(probability * truth, axis=(1, 2, 3))
    union = ops.sum(probability + truth, axis=(1, 2, 3)) - overlap
    return cross_entropy(truth, logits) + 1 - (overlap + 8) / (union + 8)


def compile_for(network: keras.Model, recipe: Recipe, steps: int) -> None:
    def adam(pace: float) -> keras.Optimizer:
        rate = recipe.learning_rate * pace
        return keras.optimizers.Adam(rate if recipe.published else warm_cosine(rate, steps))

    optimizer = adam(recipe.encoder_pace)
    if recipe.encoder_pace != 1:
        by_path = keras.optimizers.OptimizerMap(optimizer, {DECODER: adam(1)})
        optimizer = keras.optimizers.MultiOptimizer(by_path)
    loss = cross_entropy if recipe.published else cross_entropy_and_jaccard
    quicken(network)
    network.compile(optimizer, loss)


class SegmenterTraining:
    """`start` is the model to continue from, for a recipe that has no family of its own."""

    def __init__(
        self, recipe: Recipe, train: Examples, val: Examples, seed: int, start: ModelFile | None
    ) -> None:
        self._recipe, self._train, self._val, self._seed = recipe, train, val, seed
        if start:
            self.network = start.to_keras()
            self.card = {key: value for key, value in start.card.items() if key in INHERITED}
            self._eight_bit = "input_ranges" in start.card
        else:
            assert recipe.family
            style = Style(recipe.width, recipe.activation, recipe.batch_norm, recipe.backbone)
            self.network = build_segmenter(recipe.family, recipe.side, style)
            self.card = {"several_views": not recipe.published, "confidence_line": [1, 0]}
            # A transformer's view costs two of any other's.
            self.card["mirrors"] = recipe.family != "dino-unet"
            self._eight_bit = (recipe.family, recipe.backbone) == EIGHT_BIT
        self.card["task"] = "segmenter"
        self._side = self.network.input_shape[1]
        self._weights = emphasis.weights(train, val) if recipe.like_validation else None
        self.steps = math.ceil(len(train) / recipe.batch)
        compile_for(self.network, recipe, self.steps * recipe.epochs)

    def batches(self, epoch: int) -> Iterator[tuple[Array, Array]]:
        rng = np.random.default_rng([self._seed, epoch])
        # The last batch is filled, so that only one shape is ever traced.
        count = self.steps * self._recipe.batch
        if self._weights is None:
            order = np.resize(rng.permutation(len(self._train)), count)
        else:
            order = emphasis.draw(self._weights, count, rng)
        return made_ahead(self._batch, order.reshape(self.steps, -1), rng)

    def _batch(self, chosen: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        images, truths = zip(*(self._view(index, rng) for index in chosen), strict=True)
        return np.array(images), np.array(truths, np.float32)[..., None]

    def _view(self, index: int, rng: np.random.Generator) -> tuple[Image, Array]:
        image, mask, size = self._train.images[index], self._train.masks[index], (self._side,) * 2
        if self._recipe.published:
            return resize(image, size), resize(as_bytes(mask), size) / 255
        return training_view(image, mask, self._side, rng)

    def validate(self) -> tuple[float | None, Image]:
        """Mean Jaccard from one view, and a strip of predictions, blue, over truths, white."""
        shown = self._val or self._train
        predict, size = keras_predictor(self.network), (self._side,) * 2
        scores: list[float] = []
        pictures: list[Image] = []
        for first in range(0, len(self._val) or 1, 8):
            images, truths = shown.images[first : first + 8], shown.masks[first : first + 8]
            logits = predict(np.array([resize(image, size) for image in images], np.float32))
            for image, truth, one in zip(images, truths, logits[..., 0], strict=True):
                mask = enlarge(one, (FRAME, FRAME))
                scores.append(jaccard(mask, truth))
                if len(pictures) < 5:
                    pictures.append(outline(outline(image, truth, WHITE), mask, BLUE))
        return float(np.mean(scores)) if self._val else None, np.hstack(pictures)

    def in_eight_bits(self, model: ModelFile) -> ModelFile:
        """With what 8-bit inference needs, if this network is to use it."""
        if not (self._eight_bit or model.is_transformer):
            return model
        if model.is_transformer and not model.steps:
            batches = (images for images, _ in islice(self.batches(0), 16))
            # Coarse levels would round away what fine-tuning has learnt.
            model = coarsened(model, batches, COARSE if self._recipe.family else FINEST)
        samples = (one for images, _ in islice(self.batches(0), 4) for one in images)
        return replace(model, card=model.card | {"input_ranges": input_ranges(model, samples)})

    def with_confidence(self, model: ModelFile) -> ModelFile:
        """Fitted on the validation images, if there are enough."""
        if len(self._val) < LEAST_FOR_CALIBRATION:
            return model
        # The validation images have been through the pipeline already.
        segmenter = Segmenter(replace(model, card=model.card | {"pipeline": ""}))
        agreements, scores = [], []
        for image, truth in zip(self._val.images, self._val.masks, strict=True):
            prediction = segmenter(image)
            agreements.append(prediction.agreement)
            scores.append(jaccard(prediction.mask((FRAME, FRAME)), truth))
        slope = np.cov(agreements, scores)[0, 1] / (np.var(agreements, ddof=1) + 1e-9)
        slope = max(float(slope), 0.1)  # a surer mask must never rank lower
        intercept = float(np.mean(scores) - slope * np.mean(agreements))
        return replace(model, card=model.card | {"confidence_line": [slope, intercept]})
