"""MSCDNet's DenseUNet: five dense blocks down and five up."""

from keras import layers

from .blocks import Style, Tensor, activate, batch_norm, join, logits, unit_scaled


def _dense_block(x: Tensor, style: Style) -> Tensor:
    for _ in range(4):
        grown = layers.Conv2D(style.filters(16), 3, padding="same")(activate(x, style))
        x = join([x, layers.Dropout(0.2)(grown)])
    return x


def dense_unet(pixels: Tensor, style: Style) -> Tensor:
    x = layers.Conv2D(style.filters(32), 3, padding="same")(unit_scaled(pixels))
    skips = []
    for _ in range(5):
        skips.append(x := _dense_block(x, style))
        x = layers.AveragePooling2D(2)(layers.Conv2D(x.shape[-1] // 2, 1)(batch_norm(x)))
    for skip in reversed(skips):
        x = join([layers.Conv2DTranspose(style.filters(64), 2, 2)(x), skip])
        x = _dense_block(layers.Conv2D(style.filters(64), 1)(x), style)
    return logits(x)
