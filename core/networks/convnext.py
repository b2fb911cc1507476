"""ConvNeXt as a flat graph, at any size. Keras Applications has none below Tiny."""

from collections.abc import Mapping, Sequence
from typing import Any

import keras
from keras import layers

from ..imaging.arrays import Array

type Tensor = Any


def _normalise(x: Tensor, name: str) -> Tensor:
    return layers.LayerNormalization(epsilon=1e-6, name=name)(x)


def build(image: Tensor, filters: int, blocks: Sequence[int]) -> keras.Model:
    """`filters` doubles at each of the four stages, which have `blocks` residual blocks."""
    x = _normalise(layers.Conv2D(filters, 4, 4, name="stem-0")(image), "stem-1")
    for stage, count in enumerate(blocks):
        width = filters << stage
        if stage:
            x = _normalise(x, f"stages-{stage}-downsample-0")
            x = layers.Conv2D(width, 2, 2, name=f"stages-{stage}-downsample-1")(x)
        for block in range(count):
            name = f"stages-{stage}-blocks-{block}"
            y = layers.DepthwiseConv2D(7, padding="same", name=f"{name}-conv_dw")(x)
            y = _normalise(y, f"{name}-norm")
            y = layers.Conv2D(4 * width, 1, activation="gelu", name=f"{name}-mlp-fc1")(y)
            y = layers.Conv2D(width, 1, name=f"{name}-mlp-fc2")(y)
            x = layers.Add(name=f"{name}-out")([x, y])
    return keras.Model(keras.utils.get_source_inputs(image), x)


def skip_rates(stack: Sequence[layers.Layer], deepest: float) -> dict[layers.Layer, float]:
    """Stochastic depth (Huang et al., 2016): by the sum that ends a block, rising with depth."""
    ends = [layer for layer in stack if "-blocks-" in layer.name and isinstance(layer, layers.Add)]
    return {end: deepest * number / len(ends) for number, end in enumerate(ends, 1) if deepest}


def load(network: keras.Model, tensors: Mapping[str, Array]) -> None:
    for layer in network.layers:
        if layer.weights:
            module = layer.name.replace("-", ".")
            weight, bias = tensors[f"{module}.weight"], tensors[f"{module}.bias"]
            if isinstance(layer, layers.DepthwiseConv2D):
                weight = weight.transpose(2, 3, 0, 1)
            elif isinstance(layer, layers.Conv2D):  # some files store a 1×1 kernel as a matrix
                weight = weight.reshape(len(weight), -1, *layer.kernel_size).transpose(2, 3, 1, 0)
            if module.endswith("fc2"):  # the block's scale is folded in
                scale = tensors[module.replace("mlp.fc2", "gamma")]
                weight, bias = weight * scale, bias * scale
            layer.set_weights([weight, bias])
