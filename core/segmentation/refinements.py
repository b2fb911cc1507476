"""What `hmb-mas-refined` adds to the published method. Images here are 256×256."""

from functools import cache

import cv2
import numpy as np

from ..imaging.arrays import Array, Image, Mask, as_bytes

# Chosen on training and validation images of ISIC 2017 and HAM10000.
RIM_BRIGHTNESS = 0.45
"""The rim is darker than this share of the image's bright parts."""
RIM_SHADOW = 9
SKIN_BAND = 24
LIGHTNESS_WEIGHT = 0.6
EDGE_FADING = 0.25
CENTRE_SPREAD = 0.15


def _square(side: int) -> Array:
    return np.ones((side, side), np.uint8)


@cache
def _radius_squared(side: int) -> Array:
    """Of each pixel from the centre: 1 at the middle of an edge, 2 in a corner."""
    axis = np.linspace(-1, 1, side, dtype=np.float32)
    return axis**2 + axis[:, None] ** 2


def suppress_hair(image: Image, width: int) -> Image:
    """A closing removes every dark line thinner than `width`."""
    return cv2.morphologyEx(image, cv2.MORPH_CLOSE, _square(width))


def field_of_view(image: Image) -> Mask:
    """False on the dermatoscope's dark rim: dark regions that reach a corner."""
    brightness = cv2.cvtColor(image, cv2.COLOR_RGB2HSV)[..., 2]
    dark = (brightness < RIM_BRIGHTNESS * np.percentile(brightness[::4, ::4], 90)) & (
        _radius_squared(len(image)) > 0.4
    )
    _, regions = cv2.connectedComponents(as_bytes(dark))
    corners = regions[[3, 3, -4, -4], [3, -4, 3, -4]]
    rim = np.isin(regions, corners[corners > 0])
    view = cv2.dilate(as_bytes(rim), _square(2 * RIM_SHADOW + 1)) == 0
    return view if view.any() else ~view


def skin_likeness(image: Image, view: Mask) -> Array:
    """255 for the colour of the skin at the view's edge, falling to 0 for the least like it."""
    lab = cv2.cvtColor(image, cv2.COLOR_RGB2LAB).astype(np.float32)
    inner = cv2.erode(as_bytes(view), _square(2 * SKIN_BAND + 1), borderValue=0) > 0
    edge = (view & ~inner)[::2, ::2]
    difference = lab - np.median(lab[::2, ::2][edge], axis=0)
    lightness, red, yellow = cv2.split(difference)
    # Glare and bubbles are lighter than skin, and ink is bluer; neither is lesion.
    lightness = np.minimum(lightness, 0) * LIGHTNESS_WEIGHT
    yellow = np.maximum(yellow, 0)
    distance = np.sqrt(lightness**2 + red**2 + yellow**2) * view
    distance *= np.exp(-_radius_squared(len(image)) * EDGE_FADING)
    farthest = max(float(np.percentile(distance[::2, ::2], 99.5)), 4)
    return 255 - cv2.convertScaleAbs(distance, alpha=255 / farthest)


def global_threshold(grey: Array, view: Mask, reach: float) -> Array:
    """255 where darker than Otsu's level, moved `reach` of the way toward the skin's mean."""
    values = grey[view]
    level, _ = cv2.threshold(values, 0, 255, cv2.THRESH_OTSU)
    skin = values[values > level]
    if len(skin) in (0, len(values)):
        return np.zeros_like(grey)
    return as_bytes(grey <= level + reach * (skin.mean() - level))


def central_region(binary: Array, margin: int) -> Mask:
    """The convex hull of the region that weighs most near the centre, grown by `margin`."""
    count, regions = cv2.connectedComponents(binary)
    if count == 1:
        return binary > 0
    nearness = np.exp(-_radius_squared(len(binary)) / (2 * CENTRE_SPREAD**2))
    chosen = np.bincount(regions.ravel().astype(int), nearness.ravel())[1:].argmax() + 1
    hull = cv2.convexHull(cv2.findNonZero(as_bytes(regions == chosen)))
    filled = cv2.fillConvexPoly(np.zeros_like(binary), hull, 255)
    return (
        cv2.dilate(filled, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * margin + 1,) * 2)) > 0
    )
