"""ResNets in the layout that timm's weights were trained in.

BatchNorm is folded into the convolutions. Its statistics would be frozen anyway, and training
on a CPU is nearly twice as fast without it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import keras
import numpy as np
from keras import layers

from ..imaging.arrays import Array

type Tensor = Any


def _convolve(x: Tensor, filters: int, kernel: int, stride: int, name: str, relu: bool) -> Tensor:
    if stride > 1 and kernel > 1:
        # "same" would pad one side only, off the grid that the weights were trained on.
        x = layers.ZeroPadding2D(kernel // 2)(x)
    padding = "same" if stride == 1 else "valid"
    activation = "relu" if relu else None
    return layers.Conv2D(filters, kernel, stride, padding, activation=activation, name=name)(x)


def build(image: Tensor, blocks: Sequence[int], bottleneck: bool) -> keras.Model:
    """`blocks` is the number of residual blocks in each of the four stages."""
    x = _convolve(image, 64, 7, 2, "conv1", relu=True)
    x = layers.MaxPooling2D(3, 2, name="pool")(layers.ZeroPadding2D(1)(x))
    for stage, count in enumerate(blocks, 1):
        filters = 32 << stage
        for block in range(count):
            name = f"layer{stage}-{block}"
            stride = 2 if stage > 1 and block == 0 else 1
            plan = [(filters, 3, stride), (filters, 3, 1)]
            if bottleneck:
                plan = [(filters, 1, 1), (filters, 3, stride), (4 * filters, 1, 1)]
            y = x
            for number, shape in enumerate(plan, 1):
                y = _convolve(y, *shape, f"{name}-conv{number}", relu=number < len(plan))
            if y.shape != x.shape:
                x = _convolve(x, y.shape[-1], 1, stride, f"{name}-downsample-0", relu=False)
            last = block == count - 1
            x = layers.ReLU(name=f"stage{stage}" if last else f"{name}-out")(layers.Add()([x, y]))
    return keras.Model(keras.utils.get_source_inputs(image), x)


def load(network: keras.Model, tensors: Mapping[str, Array]) -> None:
    for layer in network.layers:
        if isinstance(layer, layers.Conv2D):
            conv = layer.name.replace("-", ".")
            norm = conv.replace("conv", "bn").replace("downsample.0", "downsample.1")
            scale = tensors[f"{norm}.weight"] / np.sqrt(tensors[f"{norm}.running_var"] + 1e-5)
            bias = tensors[f"{norm}.bias"] - tensors[f"{norm}.running_mean"] * scale
            layer.set_weights([tensors[f"{conv}.weight"].transpose(2, 3, 1, 0) * scale, bias])
