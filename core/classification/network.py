"""A pretrained backbone and a new head as one flat Keras graph, parted where training starts."""

from dataclasses import dataclass

import keras
import numpy as np
from keras import layers

from ..imaging.arrays import Array
from ..networks.backbones import Network, Tensor, backbone_named, pretrained
from ..networks.device import on_gpu
from ..networks.inference import Predict, keras_predictor, predictor
from ..networks.model_file import ModelFile
from .settings import Settings, Setup


def forward(network: Network, exact: bool = True) -> Predict:
    """The fastest way to run a network whose weights will not change."""
    return keras_predictor(network) if on_gpu() else predictor(ModelFile.of(network, {}), exact)


@dataclass(frozen=True)
class Candidate:
    whole: Network
    """From scaled pixels to logits."""
    cut: str
    """The layer up to which nothing trains, and through which everything passes."""
    tail: Network
    """From the cut to logits, sharing its weights with `whole`."""


def _three_depths(backbone: Network, taps: tuple[str | None, ...]) -> Tensor:
    """Strides 8, 16 and 32 as one map at stride 16. The early ones keep colour and texture."""
    maps = [
        layers.AveragePooling2D(2)(backbone.get_layer(taps[3]).output),
        backbone.get_layer(taps[4]).output,
        layers.UpSampling2D(2, interpolation="bilinear")(backbone.output),
    ]
    return layers.BatchNormalization(epsilon=1e-12, name="standardised")(layers.Concatenate()(maps))


class Trunk:
    """From scaled pixels to pooled features. One search builds it once, for all its trials."""

    def __init__(self, backbone: str, setup: Setup, sample: Array) -> None:
        """`sample` is a batch of scaled training images, for the features' means and spreads."""
        image = keras.Input((setup.side, setup.side, 3), name="image")
        self._backbone = pretrained(backbone, image)
        features = self._backbone.output
        if setup.multiscale:
            features = _three_depths(self._backbone, backbone_named(backbone).taps)
        self._network = keras.Model(image, layers.GlobalAveragePooling2D()(features))
        self.last_map: str = self._network.layers[-2].name
        if setup.multiscale:
            self._standardise(sample)
        self._pretrained = {layer: layer.get_weights() for layer in self._backbone.layers}
        self._training: list[layers.Layer] = []
        self._network.trainable = False

    def _standardise(self, sample: Array) -> None:
        predict = forward(self._network)
        pooled = np.concatenate([predict(sample[i : i + 16]) for i in range(0, len(sample), 16)])
        spread = pooled.std(axis=0)
        spread += 0.1 * np.median(spread) + 1e-4  # a channel silent in the sample may yet fire
        layer = self._network.get_layer(self.last_map)
        layer.set_weights([*layer.get_weights()[:2], pooled.mean(axis=0), spread**2])

    def _unfreeze(self, learn_ratio: int) -> None:
        for layer in self._training:
            layer.set_weights(self._pretrained[layer])
            layer.trainable = False
        stack = self._backbone.layers
        first = round((len(stack) - 1) * (1 - learn_ratio / 100)) if learn_ratio else len(stack)
        # Batches go down to 4 images, too few for BatchNorm's statistics.
        self._training = [
            layer
            for layer in stack[first:]
            if layer.weights and not isinstance(layer, layers.BatchNormalization)
        ]
        for layer in self._training:
            layer.trainable = True

    def _cut(self) -> layers.Layer:
        """The last layer before any that trains, and that no skip connection passes by."""
        stack = self._network.layers
        place = {id(layer.output): index for index, layer in enumerate(stack)}
        start = min((stack.index(layer) for layer in self._training), default=len(stack))
        earliest_read = len(stack)
        for index in range(len(stack) - 1, 0, -1):
            if index < start and index <= earliest_read:
                return stack[index]
            sources = keras.tree.flatten(stack[index].input)
            earliest_read = min(earliest_read, *(place[id(source)] for source in sources))
        return stack[0]

    def up_to(self, cut: str, exact: bool) -> Predict:
        if cut == self._network.layers[0].name:
            return lambda batch: batch
        return forward(keras.Model(self._network.input, self._network.get_layer(cut).output), exact)

    def candidate(self, settings: Settings, classes: int, rng: np.random.Generator) -> Candidate:
        """With pretrained weights and a fresh head. The previous candidate is spoilt."""
        self._unfreeze(settings.learn_ratio)
        seeds = iter(rng.integers(2**31, size=4).tolist())
        initial = keras.initializers.GlorotUniform
        x = layers.Dropout(settings.feature_dropout, seed=next(seeds))(self._network.output)
        x = layers.Dense(settings.hidden_units, "relu", kernel_initializer=initial(next(seeds)))(x)
        x = layers.Dropout(settings.dropout, seed=next(seeds))(x)
        logits = layers.Dense(classes, kernel_initializer=initial(next(seeds)), name="logits")(x)
        cut = self._cut()
        whole = keras.Model(self._network.input, logits)
        return Candidate(whole, cut.name, keras.Model(cut.output, logits))
