"""DINOv2's small vision transformer (Oquab et al., arXiv:2304.07193) as a flat graph.

Its tokens form a map one pixel wide, so that convolutions serve as its linear layers.
"""

from collections.abc import Mapping
from typing import Any

import cv2
import keras
import numpy as np
from keras import layers, ops

from ..imaging.arrays import Array
from .blocks import Tensor
from .swin import Positions

PATCH = 16
"""It was trained on 14, which does not halve down to the decoder's strides."""
WIDTH, HEADS = 384, 6


@keras.saving.register_keras_serializable("lesionlab")
class GlobalAttention(keras.Layer):  # type: ignore[misc]
    """Takes queries, keys and values stacked along the last axis."""

    def __init__(self, heads: int, **options: Any) -> None:
        super().__init__(**options)
        self.heads = heads

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"heads": self.heads}

    def call(self, x: Tensor) -> Tensor:
        tokens, depth = x.shape[1], x.shape[-1] // 3 // self.heads
        x = ops.reshape(x, (-1, tokens, 3, self.heads, depth))
        query, key, value = ops.unstack(ops.transpose(x, (2, 0, 3, 1, 4)))
        x = ops.softmax(query * depth**-0.5 @ ops.swapaxes(key, -1, -2)) @ value
        return ops.reshape(ops.swapaxes(x, 1, 2), (-1, tokens, 1, self.heads * depth))


def _block(x: Tensor, name: str) -> Tensor:
    y = layers.LayerNormalization(epsilon=1e-6, name=f"{name}-norm1")(x)
    y = GlobalAttention(HEADS)(layers.Conv2D(3 * WIDTH, 1, name=f"{name}-qkv")(y))
    x = layers.Add()([x, layers.Conv2D(WIDTH, 1, name=f"{name}-proj")(y)])
    y = layers.LayerNormalization(epsilon=1e-6, name=f"{name}-norm2")(x)
    y = layers.Conv2D(4 * WIDTH, 1, activation="gelu", name=f"{name}-mlp-fc1")(y)
    return layers.Add(name=f"{name}-out")([x, layers.Conv2D(WIDTH, 1, name=f"{name}-mlp-fc2")(y)])


def block_name(index: int) -> str:
    return f"dino-blocks-{index}"


def build(image: Tensor, blocks: int) -> keras.Model:
    """The first `blocks` of its twelve."""
    patches = layers.Conv2D(WIDTH, PATCH, PATCH, name="dino-patches")(image)
    x = layers.Reshape((-1, 1, WIDTH))(patches)
    x = layers.ZeroPadding2D(((1, 0), (0, 0)))(x)  # the class token is this one's position
    x = Positions(name="dino-positions")(x)
    for index in range(blocks):
        x = _block(x, block_name(index))
    return keras.Model(keras.utils.get_source_inputs(image), x)


def as_map(tokens: Tensor) -> Tensor:
    """The patches' tokens in their places."""
    side = round((tokens.shape[1] - 1) ** 0.5)
    return layers.Reshape((side, side, WIDTH))(layers.Cropping2D(((1, 0), (0, 0)))(tokens))


def _load_embeddings(network: keras.Model, tensors: Mapping[str, Array]) -> None:
    patches = network.get_layer("dino-patches")
    kernel, bias = (
        tensors[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias")
    )
    shrink = cv2.resize(np.eye(PATCH, dtype=np.float32), (PATCH, kernel.shape[-1]))
    patches.set_weights([(shrink.T @ kernel @ shrink).transpose(2, 3, 1, 0), bias])
    first, places = np.split(tensors["embeddings.position_embeddings"][0], [1])
    side, size = round(len(places) ** 0.5), patches.output.shape[1:3]
    planes = places.T.reshape(WIDTH, side, side)
    places = np.array([cv2.resize(one, size, interpolation=cv2.INTER_CUBIC) for one in planes])
    table = np.r_[first + tensors["embeddings.cls_token"][0], places.reshape(WIDTH, -1).T]
    network.get_layer("dino-positions").set_weights([table[:, None]])


# By the end of a layer's name: the modules that it stacks, and the scale that is folded in.
_MODULES = {
    "norm1": (["norm1"], None),
    "qkv": ([f"attention.attention.{part}" for part in ("query", "key", "value")], None),
    "proj": (["attention.output.dense"], "layer_scale1"),
    "norm2": (["norm2"], None),
    "mlp-fc1": (["mlp.fc1"], None),
    "mlp-fc2": (["mlp.fc2"], "layer_scale2"),
}


def load(network: keras.Model, tensors: Mapping[str, Array]) -> None:
    _load_embeddings(network, tensors)
    for layer in network.layers:
        if layer.weights and "-blocks-" in layer.name:
            *_, index, kind = layer.name.split("-", 3)
            block, (modules, scale) = f"encoder.layer.{index}", _MODULES[kind]
            factor = tensors[f"{block}.{scale}.lambda1"] if scale else 1
            for variable, part in zip(layer.weights, ("weight", "bias"), strict=True):
                value = np.concatenate([tensors[f"{block}.{one}.{part}"] for one in modules])
                variable.assign((value.T * factor).reshape(variable.shape))
