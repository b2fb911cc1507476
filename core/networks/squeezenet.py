"""SqueezeNet 1.1 up to its last fire module. It has no pretrained weights."""

from typing import Any

import keras
from keras import layers

type Tensor = Any
STAGES = [(16, 64)] * 2, [(32, 128)] * 2, [(48, 192)] * 2 + [(64, 256)] * 2


def _convolve(x: Tensor, filters: int, kernel: int, **options: Any) -> Tensor:
    fixed = {"activation": "relu", "kernel_initializer": "he_uniform"}
    return layers.Conv2D(filters, kernel, **fixed, **options)(x)


def build(image: Tensor) -> keras.Model:
    x = _convolve(image, 64, 3, strides=2)
    for stage in STAGES:
        x = layers.MaxPooling2D(3, 2, padding="same")(x)
        for squeezed, expanded in stage:
            x = _convolve(x, squeezed, 1)
            x = layers.Concatenate()([_convolve(x, expanded, k, padding="same") for k in (1, 3)])
    return keras.Model(image, x)
