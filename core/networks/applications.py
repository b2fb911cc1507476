"""Keras Applications' networks, with no top and no weights, as graphs of layers alone."""

from typing import Any

import keras
from keras import layers

type Tensor = Any


def _copy(operation: Any) -> Any:
    if not isinstance(operation, layers.Layer):
        return operation
    # MobileNetV3 leaves its first block unnumbered.
    name = operation.name.replace("expanded_conv_project", "expanded_conv_0_project")
    return type(operation).from_config(operation.get_config() | {"name": name})


def _call_as_layer(operation: Any, *arguments: Any, **options: Any) -> Tensor:
    """MobileNetV3 adds and multiplies by constants outside any layer."""
    if isinstance(operation, layers.Layer):
        return operation(*arguments, **options)
    x, constant = arguments
    scale, offset = (1, constant) if type(operation).__name__ == "Add" else (constant, 0)
    return layers.Rescaling(scale, offset)(x)


def build(name: str, image: Tensor, **options: Any) -> keras.Model:
    network = getattr(keras.applications, name)(
        input_tensor=image, input_shape=image.shape[1:], weights=None, include_top=False, **options
    )
    if len(network.operations) == len(network.layers):
        return network
    return keras.models.clone_model(network, network.input, _copy, _call_as_layer)
