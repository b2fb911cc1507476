"""Squeeze-and-excitation gates, added to a pretrained DenseNet."""

import re
from typing import Any

import keras
from keras import layers

type Tensor = Any
OPEN = 4.0
"""A gate starts at sigmoid(4), nearly open, so that the pretrained features survive."""


def _call_gated(layer: layers.Layer, *arguments: Any, **options: Any) -> Tensor:
    x = layer(*arguments, **options)
    if not re.fullmatch(r"conv\d_block\d+_2_conv", layer.name):
        return x
    channels, bias = x.shape[-1], keras.initializers.Constant(OPEN)
    gate = layers.GlobalAveragePooling2D(keepdims=True)(x)
    gate = layers.Conv2D(channels // 16, 1, activation="relu")(gate)
    start = {"kernel_initializer": "zeros", "bias_initializer": bias}
    return layers.Multiply()([x, layers.Conv2D(channels, 1, activation="sigmoid", **start)(gate)])


def with_gates(densenet: keras.Model) -> keras.Model:
    """A copy with a gate after the 3×3 convolution of every dense layer."""
    gated = keras.models.clone_model(densenet, densenet.input, call_function=_call_gated)
    for layer in densenet.layers:
        if layer.weights:
            gated.get_layer(layer.name).set_weights(layer.get_weights())
    return gated
