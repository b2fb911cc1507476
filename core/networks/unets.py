"""U-Net, U-Net++ and Attention U-Net, which differ only in their decoders."""

from keras import layers

from .blocks import Style, Tensor, backbone_levels, join, logits, unit_scaled, units, upsample

FILTERS = (64, 128, 256, 512, 1024)


def _encode(pixels: Tensor, style: Style) -> list[list[Tensor]]:
    """For each of five levels, its skip, or nothing where a backbone has no such level."""
    if style.backbone:
        maps = backbone_levels(pixels, style.backbone, frozen=True)[: len(FILTERS)]
        return [[] if level is None else [level] for level in maps]
    levels, x = [], unit_scaled(pixels)
    for depth, filters in enumerate(FILTERS):
        x = units(layers.MaxPooling2D(2)(x) if depth else x, style.filters(filters), style, 2)
        levels.append([x])
    return levels


def _decode(deeper: Tensor, skips: list[Tensor], depth: int, style: Style) -> Tensor:
    filters = style.filters(FILTERS[depth])
    return units(join([units(upsample(deeper), filters, style), *skips]), filters, style, 2)


def unet(pixels: Tensor, style: Style) -> Tensor:
    *skips, (x,) = _encode(pixels, style)
    for depth in reversed(range(4)):
        x = _decode(x, skips[depth], depth, style)
    return logits(x)


def unet_plus_plus(pixels: Tensor, style: Style) -> Tensor:
    nodes = _encode(pixels, style)
    for column in range(1, 5):
        # Top down, so that the level below still ends with the previous column's node.
        for depth in range(5 - column):
            nodes[depth].append(_decode(nodes[depth + 1][-1], nodes[depth], depth, style))
    return logits(nodes[0][-1])


def _gated(skip: Tensor, guide: Tensor, filters: int) -> Tensor:
    mixed = layers.Add()([layers.Conv2D(filters // 2, 1)(x) for x in (skip, guide)])
    gate = layers.Conv2D(1, 1, activation="sigmoid")(layers.ReLU()(mixed))
    return layers.Multiply()([skip, gate])


def attention_unet(pixels: Tensor, style: Style) -> Tensor:
    *skips, (x,) = _encode(pixels, style)
    for depth in reversed(range(4)):
        filters, guide = style.filters(FILTERS[depth]), upsample(x)
        gated = [_gated(skip, guide, filters) for skip in skips[depth]]
        x = units(join([guide, *gated]), filters, style, 2)
    return logits(x)
