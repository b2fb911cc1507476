"""Outlines and heat maps drawn over an image, in colours that colour-blind viewers can part."""

from collections.abc import Sequence

import cv2
import numpy as np

from .arrays import Array, Image, Mask, as_bytes, resize, resize_mask, size_of

type Colour = tuple[int, int, int]

# Hue and lightness both differ, so the three stay apart under every common deficiency.
GREEN: Colour = (110, 240, 130)
BLUE: Colour = (0, 100, 235)
WHITE: Colour = (255, 255, 255)


def cased_line(image: Image, loops: Sequence[Array], colour: Colour, weight: float = 1) -> None:
    """Draws on `image`, with a casing so that it shows on any skin."""
    width = max(1, round(weight * max(size_of(image)) / 320))
    casing = (20, 30, 35) if sum(colour) > 400 else WHITE
    cv2.polylines(image, loops, True, casing, width + 1 + width // 2, cv2.LINE_AA)
    cv2.polylines(image, loops, True, colour, width, cv2.LINE_AA)


def outline(image: Image, mask: Mask, colour: Colour = BLUE) -> Image:
    """A copy of `image` with the mask's border."""
    pixels = as_bytes(resize_mask(mask, size_of(image)))
    contours, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_TC89_L1)
    drawn = image.copy()
    cased_line(drawn, contours, colour)
    return drawn


def heat_map(image: Image, heat: Array, opacity: float = 0.5) -> Image:
    """`heat`, from 0 to 1 at any size, in viridis over `image`."""
    levels = (np.clip(resize(heat.astype(np.float32), size_of(image)), 0, 1) * 255).astype(np.uint8)
    colours = cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS), cv2.COLOR_BGR2RGB)
    return cv2.addWeighted(image, 1 - opacity, colours, opacity, 0)
