"""A U-Net made for CPUs, and the click corrector that grows from it.

Nearly all of a published U-Net's time goes to its full-resolution decoder. A lesion's border is
smooth, so this one decodes to a quarter of the resolution and interpolates the logits.
"""

from typing import Any

import keras
from keras import layers

from .blocks import Style, Tensor, backbone_levels, join, upsample

STRIDE = 4
DECODER = "(decoder|lateral).*"
"""Matches the paths of the weights that start untrained."""


def convolution(filters: int, kernel: int, **options: Any) -> layers.Conv2D:
    fixed = {"padding": "same", "activation": "relu", "kernel_initializer": "he_normal"}
    return layers.Conv2D(filters, kernel, **fixed, **options)


def full_size_logits(x: Tensor) -> Tensor:
    logits = layers.Conv2D(1, 3, padding="same", kernel_initializer="zeros", name="decoder_logits")
    return upsample(logits(x), STRIDE)


def compact_unet(pixels: Tensor, style: Style) -> Tensor:
    assert style.backbone
    *skips, deep = backbone_levels(pixels, style.backbone, frozen=False)[2:]
    whole = layers.GlobalAveragePooling2D(keepdims=True)(deep)
    whole = convolution(style.filters(128), 1, name="decoder_whole")(whole)
    x = layers.Add()([convolution(style.filters(128), 1, name="decoder32")(deep), whole])
    for skip, filters, stride in zip(skips[::-1], (96, 64, 32), (16, 8, 4), strict=True):
        lateral = convolution(style.filters(filters), 1, name=f"lateral{stride}")(skip)
        x = join([upsample(x), lateral])
        x = convolution(style.filters(filters), 3, name=f"decoder{stride}")(x)
    return full_size_logits(x)


def with_hints(network: keras.Model, side: int, channels: int) -> keras.Model:
    """A `compact_unet` at `side` pixels, with a second input at a quarter of that.

    The hints join the encoder and the decoder through zeros, so that it starts as it was.
    """
    pixels = keras.Input((side, side, 3), name="pixels")
    hints = keras.Input((side // STRIDE, side // STRIDE, channels), name="hints")
    fine = convolution(32, 3, name="hints4b")(convolution(32, 3, name="hints4a")(hints))
    middle = convolution(48, 3, strides=2, name="hints8")(fine)
    coarse = convolution(64, 3, strides=2, name="hints16")(middle)
    joins = {}
    for stride, features in (4, fine), (8, middle), (16, coarse):
        lateral = network.get_layer(f"lateral{stride}")
        joins[id(lateral.input)] = joins[id(lateral.output)] = features

    tensors = {id(network.input): pixels}
    for layer, sources, result in [(one, one.input, one.output) for one in network.layers[1:]]:
        x = layer(keras.tree.map_structure(lambda source: tensors[id(source)], sources))
        if id(result) in joins:
            name = f"hints_to_{layer.name}"
            added = layers.Conv2D(x.shape[-1], 1, kernel_initializer="zeros", name=name)
            x = layers.Add(name=f"{name}_sum")([x, added(joins[id(result)])])
        tensors[id(result)] = x
    return keras.Model([pixels, hints], x)
