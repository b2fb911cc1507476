"""Swin U-Net: attention within windows, which every second block shifts."""

import math
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from .blocks import Style, Tensor, join, logits, unit_scaled

STAGES = ((4, 4), (8, 2), (8, 2), (8, 2))
"""Heads and window side."""


def _to_windows(x: Tensor, window: int, array: Any = ops) -> Tensor:
    """(batch, side, side, depth) to (batch, windows, window², depth)."""
    _, side, _, depth = x.shape
    across = side // window
    x = array.reshape(x, (-1, across, window, across, window, depth))
    return array.reshape(array.transpose(x, (0, 1, 3, 2, 4, 5)), (-1, across**2, window**2, depth))


def _from_windows(x: Tensor, window: int, side: int) -> Tensor:
    across, depth = side // window, x.shape[-1]
    x = ops.reshape(x, (-1, across, across, window, window, depth))
    return ops.reshape(ops.transpose(x, (0, 1, 3, 2, 4, 5)), (-1, side, side, depth))


@keras.saving.register_keras_serializable("lesionlab")
class Positions(keras.Layer):  # type: ignore[misc]
    """Adds a learned vector for each place."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.table = self.add_weight(shape=shape[1:], initializer="random_uniform")

    def call(self, x: Tensor) -> Tensor:
        return x + self.table


@keras.saving.register_keras_serializable("lesionlab")
class WindowAttention(keras.Layer):  # type: ignore[misc]
    """Takes queries, keys and values stacked along the last axis."""

    def __init__(self, heads: int, window: int, shift: int, **options: Any) -> None:
        super().__init__(**options)
        self.heads, self.window, self.shift = heads, window, shift

    def get_config(self) -> dict[str, Any]:
        own = {"heads": self.heads, "window": self.window, "shift": self.shift}
        return super().get_config() | own

    def build(self, shape: tuple[int, ...]) -> None:
        span = 2 * self.window - 1
        self.bias = self.add_weight(shape=(self.heads, span**2), initializer="zeros")
        row, column = np.divmod(np.arange(self.window**2), self.window)
        place = row * span + column
        self._offsets = (place[:, None] - place + span**2 // 2).astype(np.int32)
        # Pixels that the shift wraps around must not attend to their new, false neighbours.
        wrapped = np.arange(shape[1]) >= shape[1] - self.shift
        zones = _to_windows((2 * wrapped[:, None] + wrapped)[None, ..., None], self.window, np)[0]
        self._barrier = np.float32(-100) * (zones != zones.transpose(0, 2, 1))[:, None]

    def call(self, x: Tensor) -> Tensor:
        side, depth, cells = x.shape[1], x.shape[-1] // 3, self.window**2
        windows = (side // self.window) ** 2
        x = _to_windows(ops.roll(x, (-self.shift,) * 2, (1, 2)), self.window)
        x = ops.reshape(x, (-1, cells, 3, self.heads, depth // self.heads))
        query, key, value = ops.unstack(ops.transpose(x, (2, 0, 3, 1, 4)))
        scores = query @ ops.swapaxes(key, -1, -2) * (depth // self.heads) ** -0.5
        scores = ops.reshape(scores, (-1, windows, self.heads, cells, cells))
        scores += ops.take(self.bias, self._offsets, 1) + ops.cast(self._barrier, scores.dtype)
        x = ops.reshape(ops.softmax(scores), (-1, self.heads, cells, cells)) @ value
        x = ops.reshape(ops.transpose(x, (0, 2, 1, 3)), (-1, windows, cells, depth))
        return ops.roll(_from_windows(x, self.window, side), (self.shift,) * 2, (1, 2))


def _two_blocks(x: Tensor, heads: int, window: int, style: Style) -> Tensor:
    depth = x.shape[-1]
    for shift in 0, window // 2:
        stacked = layers.Dense(3 * depth)(layers.LayerNormalization(epsilon=1e-5)(x))
        attended = WindowAttention(heads, window, shift)(stacked)
        x = layers.Add()([x, layers.Dense(depth)(attended)])
        hidden = layers.Dense(style.filters(512), "gelu")(
            layers.LayerNormalization(epsilon=1e-5)(x)
        )
        x = layers.Add()([x, layers.Dense(depth)(hidden)])
    return x


def _expand(x: Tensor) -> Tensor:
    """A linear map to twice the depth and then depth-to-space, which is this one convolution."""
    return layers.Conv2DTranspose(x.shape[-1] // 2, 2, 2, use_bias=False)(x)


def swin_unet(pixels: Tensor, style: Style) -> Tensor:
    x = Positions()(layers.Conv2D(style.filters(64), 2, 2)(unit_scaled(pixels)))
    skips = []
    for stage, (heads, window) in enumerate(STAGES):
        if stage:  # stacking 2×2 neighbours and mapping them linearly
            x = layers.Conv2D(2 * x.shape[-1], 2, 2, use_bias=False)(x)
        skips.append(x := _two_blocks(x, heads, window, style))
    for skip in skips[-2::-1]:
        x = layers.Dense(skip.shape[-1], use_bias=False)(join([_expand(x), skip]))
        x = _two_blocks(x, math.gcd(8, x.shape[-1]), 2, style)
    return logits(_expand(x))
