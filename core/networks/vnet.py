"""V-Net in two dimensions: residual blocks, with strided convolutions in place of pooling."""

from keras import layers

from .blocks import Style, Tensor, activate, join, logits, unit_scaled, units

LEVELS = ((16, 1), (32, 2), (64, 3), (128, 3), (256, 3))
"""Filters, and units in the residual block."""


def _residual(x: Tensor, skips: list[Tensor], count: int, style: Style) -> Tensor:
    branch = units(join([x, *skips]), x.shape[-1], style, count)
    return layers.Activation(style.activation)(layers.Add()([x, branch]))


def vnet(pixels: Tensor, style: Style) -> Tensor:
    x = units(unit_scaled(pixels), style.filters(LEVELS[0][0]), style)
    skips = []
    for depth, (filters, count) in enumerate(LEVELS):
        if depth:
            x = activate(layers.Conv2D(style.filters(filters), 2, 2, use_bias=False)(x), style)
        x = _residual(x, [], count, style)
        skips.append(x)
    for (filters, count), skip in zip(LEVELS[-2::-1], skips[-2::-1], strict=True):
        x = layers.Conv2DTranspose(style.filters(filters), 3, 2, "same", use_bias=False)(x)
        x = _residual(activate(x, style), [skip], count, style)
    return logits(x)
