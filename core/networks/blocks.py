"""The parts that the segmentation networks share."""

from dataclasses import dataclass
from typing import Any

import keras
from keras import layers

from .backbones import BACKBONES, pretrained, scaled_for

type Tensor = Any


@dataclass(frozen=True)
class Style:
    """What may vary within a family of networks."""

    width: float = 1.0
    activation: str = "relu"
    batch_norm: bool = False
    backbone: str | None = None

    def filters(self, published: int) -> int:
        return max(4, round(published * self.width / 4) * 4)


def batch_norm(x: Tensor) -> Tensor:
    # Keras's 0.99 leaves the statistics far behind after the few steps of a small dataset.
    return layers.BatchNormalization(momentum=0.9)(x)


def activate(x: Tensor, style: Style) -> Tensor:
    return layers.Activation(style.activation)(batch_norm(x) if style.batch_norm else x)


def units(x: Tensor, filters: int, style: Style, count: int = 1) -> Tensor:
    """3×3 convolution, BatchNorm if the style has it, activation; `count` times."""
    for _ in range(count):
        options = {"use_bias": not style.batch_norm, "kernel_initializer": "he_normal"}
        x = activate(layers.Conv2D(filters, 3, padding="same", **options)(x), style)
    return x


def upsample(x: Tensor, factor: int = 2) -> Tensor:
    return layers.UpSampling2D(factor, interpolation="bilinear")(x)


def join(tensors: list[Tensor]) -> Tensor:
    return layers.Concatenate()(tensors) if len(tensors) > 1 else tensors[0]


def unit_scaled(pixels: Tensor) -> Tensor:
    return layers.Rescaling(1 / 255)(pixels)


def logits(x: Tensor) -> Tensor:
    """The output layer. Its sigmoid is left to the loss and the predictor, for precision."""
    return layers.Conv2D(1, 1)(x)


def backbone_levels(pixels: Tensor, name: str, frozen: bool) -> list[Tensor | None]:
    """A pretrained encoder's maps at strides 1 to 32, None where it has none."""
    network: keras.Model = pretrained(name, scaled_for(name, pixels))
    # The first stage's gradients are the dearest, and edges are edges in any picture.
    first_stage = network.layers.index(network.get_layer(BACKBONES[name].taps[2]))
    for index, layer in enumerate(network.layers):
        fixed = frozen or index <= first_stage or isinstance(layer, layers.BatchNormalization)
        layer.trainable = not fixed
    return [tap and network.get_layer(tap).output for tap in BACKBONES[name].taps]
