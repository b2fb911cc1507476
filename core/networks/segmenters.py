"""The families of segmentation network. Each maps 0-255 pixels to one logit for each pixel."""

import keras

from .blocks import Style
from .compact_unet import compact_unet
from .dense_unet import dense_unet
from .dino_unet import dino_unet
from .swin import swin_unet
from .unets import attention_unet, unet, unet_plus_plus
from .vnet import vnet

FAMILIES = {
    "unet": unet,
    "unet++": unet_plus_plus,
    "attention-unet": attention_unet,
    "vnet": vnet,
    "swin-unet": swin_unet,
    "denseunet": dense_unet,
    "compact-unet": compact_unet,
    "dino-unet": dino_unet,
}


def build_segmenter(family: str, side: int, style: Style) -> keras.Model:
    pixels = keras.Input((side, side, 3), name="pixels")
    return keras.Model(pixels, FAMILIES[family](pixels, style))
