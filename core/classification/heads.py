"""Small networks that learn from stored features, and join a backbone afterwards."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import keras
import numpy as np
from keras import layers

from ..imaging.arrays import Array
from ..networks.backbones import Tensor
from ..networks.inference import Predict
from ..progress import Progress, silent
from .classifier import BATCH, scaled

Stack = Sequence[layers.Layer]
CROSS_ENTROPY = keras.losses.SparseCategoricalCrossentropy(from_logits=True)


def features_of(pixels: Array, predict: Predict, scaler: str, progress: Progress = silent) -> Array:
    rows = []
    for start in range(0, len(pixels), BATCH):
        progress(start / len(pixels), f"Features of image {start + 1:,} of {len(pixels):,}")
        rows.append(predict(scaled(pixels[start : start + BATCH], scaler)))
    return np.concatenate(rows)


def through(stack: Stack, x: Tensor) -> Tensor:
    return reduce(lambda value, layer: layer(value), stack, x)


def output_of(stack: Stack, features: Array) -> Array:
    chunks = np.array_split(features, 1 + len(features) // 2048)
    return np.concatenate([keras.ops.convert_to_numpy(through(stack, c)) for c in chunks])


def fixed_dense(kernel: Array, bias: Array, name: str, activation: str | None = None) -> Any:
    layer = layers.Dense(len(bias), activation, name=name)
    layer.build((None, len(kernel)))
    layer.set_weights([kernel, bias])
    return layer


def standardiser(features: Array, name: str) -> Any:
    """A layer that gives these features a mean of 0 and a spread of 1."""
    scale = 1 / np.where(features.std(axis=0) > 1e-6, features.std(axis=0), 1)
    return layers.Rescaling(scale.tolist(), (-features.mean(axis=0) * scale).tolist(), name=name)


def compiled(stack: Stack, width: int, loss: Any, rate: float) -> keras.Model:
    features = keras.Input((width,))
    network = keras.Model(features, through(stack, features))
    network.compile(keras.optimizers.Adam(rate), loss, steps_per_execution=16)
    return network


def fit(network: keras.Model, features: Array, targets: Array, epochs: int) -> float:
    """In batches of 32. Gives the last epoch's loss."""
    # Wrapping round fills the last batch, so that only one shape is ever traced.
    order = np.resize(np.arange(len(features)), -(-len(features) // 32) * 32)
    history = network.fit(features[order], targets[order], 32, epochs, verbose=0)
    return float(history.history["loss"][-1])
