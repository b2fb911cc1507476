"""A backbone and a new head as one flat Keras graph, parted where training starts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import keras
import numpy as np
from keras import layers

from ..imaging.arrays import Array
from ..networks.backbones import Network, Tensor
from ..networks.device import on_gpu
from ..networks.inference import Predict, keras_predictor, predictor
from ..networks.model_file import ModelFile
from .settings import Setup

POOLED, LOGITS = "pooled", "logits"


def forward(network: Network) -> Predict:
    """The fastest way to run a network whose weights will not change."""
    return keras_predictor(network) if on_gpu() else predictor(ModelFile.of(network, {}), True)


@dataclass(frozen=True)
class Candidate:
    whole: Network
    """From scaled pixels to logits. Its own weights never change."""
    cut: layers.Layer
    """The layer up to which nothing trains, and through which everything passes."""
    stack: list[layers.Layer]
    """The layers after the cut."""
    training: list[layers.Layer]

    def initial_weights(self, rng: np.random.Generator) -> Array:
        """Of the layers that train, end to end: the backbone's own, and a fresh head."""
        values = []
        for layer in self.training:
            if isinstance(layer, layers.Dense):
                limit = math.sqrt(6 / sum(layer.kernel.shape))  # Glorot's
                # A lone output layer starts silent, so its first errors do not upset the backbone.
                limit *= layer.name != LOGITS or self.whole.layers[-3].name == "hidden"
                values += [rng.uniform(-limit, limit, layer.kernel.shape), np.zeros(layer.units)]
            else:
                values += layer.get_weights()
        return np.concatenate([value.ravel() for value in values], dtype=np.float32)

    def with_weights(self, vector: Array, card: dict[str, Any]) -> ModelFile:
        model, start = ModelFile.of(self.whole, card), 0
        learnt: dict[str, list[Array]] = {}
        for layer in self.training:
            learnt[layer.name] = []
            for shape in (weight.shape for weight in layer.weights):
                learnt[layer.name].append(vector[start : start + math.prod(shape)].reshape(shape))
                start += math.prod(shape)
        return replace(model, weights=model.weights | learnt)


def _three_depths(backbone: Network, taps: Sequence[str | None]) -> Tensor:
    """Strides 8, 16 and 32 as one map at stride 16. The early ones keep colour and texture."""
    fine, middle = (backbone.get_layer(tap).output for tap in taps[3:5])
    side = middle.shape[1]
    fine = layers.AveragePooling2D(2, padding="same")(fine)
    coarse = layers.UpSampling2D(2, interpolation="bilinear")(backbone.output)
    maps = []
    for x in fine, middle, coarse:  # an odd side leaves a map one cell out
        if spare := x.shape[1] - side:
            fit = layers.Cropping2D if spare > 0 else layers.ZeroPadding2D
            x = fit(((0, abs(spare)),) * 2)(x)
        maps.append(x)
    return layers.Concatenate()(maps)


class Trunk:
    """From scaled pixels to pooled features. One search builds it once, for all its trials."""

    def __init__(
        self, backbone: Network, taps: Sequence[str | None], setup: Setup, sample: Array
    ) -> None:
        """`sample` is a batch of scaled training images, for the features' means and spreads."""
        self._backbone = backbone
        x = _three_depths(backbone, taps) if setup.features == "three depths" else backbone.output
        if setup.features != "last":
            x = layers.BatchNormalization(epsilon=1e-12, name="standardised")(x)
        self._network = keras.Model(backbone.input, layers.GlobalAveragePooling2D(name=POOLED)(x))
        self.last_map: str = self._network.layers[-2].name
        if setup.features != "last":
            self._standardise(sample)
        self._with_head = lru_cache(None)(self._add_head)
        self.up_to = lru_cache(2)(self._up_to)

    def _standardise(self, sample: Array) -> None:
        predict = forward(self._network)
        pooled = np.concatenate([predict(sample[i : i + 16]) for i in range(0, len(sample), 16)])
        spread = pooled.std(axis=0)
        spread += 0.1 * np.median(spread) + 1e-4  # a channel silent in the sample may yet fire
        layer = self._network.get_layer(self.last_map)
        layer.set_weights([*layer.get_weights()[:2], pooled.mean(axis=0), spread**2])

    def learning(self, learn_ratio: int) -> tuple[layers.Layer, ...]:
        """The backbone's layers that train."""
        stack = self._backbone.layers
        first = round((len(stack) - 1) * (1 - learn_ratio / 100)) if learn_ratio else len(stack)
        # Batches go down to 4 images, too few for BatchNorm's statistics.
        return tuple(
            layer
            for layer in stack[first:]
            if layer.weights and not isinstance(layer, layers.BatchNormalization)
        )

    def _cut(self, learning: Sequence[layers.Layer]) -> int:
        """The last layer before any that trains, and that no skip connection passes by."""
        stack = self._network.layers
        place = {id(layer.output): index for index, layer in enumerate(stack)}
        start = min((stack.index(layer) for layer in learning), default=len(stack))
        earliest_read = len(stack)
        for index in range(len(stack) - 1, 0, -1):
            if index < start and index <= earliest_read:
                return index
            sources = keras.tree.flatten(stack[index].input)
            earliest_read = min(earliest_read, *(place[id(source)] for source in sources))
        return 0

    def _up_to(self, cut: layers.Layer) -> Predict:
        if cut is self._network.layers[0]:
            return lambda batch: batch
        return forward(keras.Model(self._network.input, cut.output))

    def _add_head(self, hidden_units: int, classes: int) -> Network:
        x = layers.Dropout(0, name="feature_dropout")(self._network.output)
        if hidden_units:
            x = layers.Dense(hidden_units, "relu", name="hidden")(x)
            x = layers.Dropout(0, name="hidden_dropout")(x)
        return keras.Model(self._network.input, layers.Dense(classes, name=LOGITS)(x))

    def candidate(
        self, learning: Sequence[layers.Layer], hidden_units: int, classes: int
    ) -> Candidate:
        whole, cut = self._with_head(hidden_units, classes), self._cut(learning)
        head = whole.layers[len(self._network.layers) :]
        training = [*learning, *(layer for layer in head if layer.weights)]
        stack = self._network.layers[cut + 1 :] + head
        return Candidate(whole, self._network.layers[cut], stack, training)
