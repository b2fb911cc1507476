"""The shipped U-Net: a light decoder on a vision transformer."""

from keras import layers

from . import dinov2
from .backbones import scaled
from .blocks import Style, Tensor, join, upsample
from .compact_unet import convolution, full_size_logits
from .weights import Hub, fetch

SOURCE = Hub("facebook/dinov2-small", dinov2.load)
BLOCKS = 9
"""All twelve would not fit in 10 MB."""
FROZEN = 3
TAPS = 0, 2, 5, 8
"""The blocks that the decoder reads."""


def _tokens(image: Tensor) -> list[Tensor]:
    encoder = dinov2.build(image, BLOCKS)
    SOURCE.load(encoder, fetch("dinov2-small", "DINOv2", SOURCE))
    ends = [encoder.get_layer(f"{dinov2.block_name(index)}-out") for index in range(BLOCKS)]
    for layer in encoder.layers[: encoder.layers.index(ends[FROZEN - 1])]:
        layer.trainable = False
    return [ends[index].output for index in TAPS]


def _unfolded(patches: Tensor, stride: int, filters: int) -> Tensor:
    """Each patch's token, spread over that patch in a map at `stride`."""
    side = dinov2.PATCH // stride
    options = {"activation": "relu", "name": f"lateral{stride}"}
    return layers.Conv2DTranspose(filters, side, side, **options)(patches)


def dino_unet(pixels: Tensor, style: Style) -> Tensor:
    image = scaled("imagenet", pixels)
    fine, middle, *deep = (
        dinov2.as_map(layers.LayerNormalization(epsilon=1e-6, name=f"lateral_norm{index}")(tokens))
        for index, tokens in enumerate(_tokens(image))
    )
    x = convolution(style.filters(128), 1, name="lateral16")(join(deep))
    x = convolution(style.filters(96), 3, name="decoder16")(x)
    x = join([upsample(x), _unfolded(middle, 8, style.filters(48))])
    x = convolution(style.filters(64), 3, name="decoder8")(x)
    edges = layers.Conv2D(style.filters(16), 4, 4, activation="relu", name="lateral_pixels")(image)
    x = join([upsample(x), _unfolded(fine, 4, style.filters(16)), edges])
    return full_size_logits(convolution(style.filters(32), 3, name="decoder4")(x))
