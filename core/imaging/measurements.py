"""A lesion's ABCD signs as plain measurements, which are not a score.

Shape and colour are measured on a copy turned to the lesion's principal axes and scaled to one
area, so that they do not depend on the picture's rotation or resolution.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from .arrays import Array, Image, Mask, Size, as_bytes, resize, size_of
from .overlays import BLUE, WHITE, Colour, cased_line, outline

RADIUS = 64
"""Of a disc with the copy's area."""
COLOURS: dict[str, Colour] = {
    "white": (232, 226, 226),
    "red": (196, 74, 80),
    "light brown": (184, 132, 98),
    "dark brown": (104, 62, 44),
    "blue-grey": (112, 112, 132),
    "black": (36, 28, 30),
}
SKIN: Colour = (218, 170, 164)
"""A pixel nearest to this counts as none of the colours."""
LEAST_SHARE = 0.05
LEAST_PIXELS = 30
AXES: Colour = (255, 214, 90)


@dataclass(frozen=True, eq=False)
class Measurements:
    """Points and lengths are in image widths, and the area in square widths."""

    shape_asymmetry: tuple[float, float]
    """The share of the area that finds no match when folded on the long axis, and the short."""
    colour_asymmetry: tuple[float, float]
    """The mean CIE76 difference between the folded halves."""
    border_irregularity: float
    """Perimeter² / (4π area), which is 1 for a circle."""
    colours: dict[str, float]
    """Those present, with their shares."""
    diameter: float
    area: float
    cut_off: bool
    """It reaches the frame, so part of it may be missing."""
    axes: Array
    widest: Array
    colour_spots: dict[str, Array]


def _lab(image: Array) -> Array:
    return cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2LAB)


def _border(mask: Mask) -> Array:
    contours, _ = cv2.findContours(as_bytes(mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(contours, key=cv2.contourArea)[:, 0].astype(np.float32)


def _upright(image: Image, mask: Mask) -> tuple[Image, Mask, Array]:
    """The copy, long axis across and centred, and the affine map from it to image widths."""
    moments = cv2.moments(as_bytes(mask), True)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    angle = math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
    turn = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    step = math.sqrt(moments["m00"] / math.pi) / RADIUS
    points = cv2.findNonZero(as_bytes(mask)).reshape(-1, 2)
    half = np.ceil(np.abs((points - centre) @ turn).max(axis=0) / step).astype(int) + 8
    warp = np.column_stack([step * turn, centre - step * turn @ half])
    size, flags = (2 * half + 1).tolist(), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP

    def copied(source: Array, border: int) -> Array:
        smooth = cv2.GaussianBlur(source, (0, 0), max(0.7, 1.5 * step))
        return cv2.warpAffine(smooth, warp, size, flags=flags, borderMode=border)

    lesion = copied(as_bytes(mask), cv2.BORDER_CONSTANT) > 127
    return copied(image, cv2.BORDER_REPLICATE), lesion, warp / mask.shape[1]


def _irregularity(lesion: Mask) -> float:
    # Smoothing takes out the pixel grid's steps, which would lengthen every border.
    wrapped = np.pad(_border(lesion), ((8, 8), (0, 0)), "wrap")
    smooth = cv2.GaussianBlur(wrapped, (1, 17), 0, sigmaY=2)[8:-8]
    return max(
        1.0, cv2.arcLength(smooth, True) ** 2 / (4 * math.pi * max(1, cv2.contourArea(smooth)))
    )


def _asymmetry(lab: Array, lesion: Mask, axis: int) -> tuple[float, float]:
    both = lesion & np.flip(lesion, axis)
    differences = np.linalg.norm((lab - np.flip(lab, axis))[both], axis=1)
    return float(1 - both.sum() / lesion.sum()), float(differences.sum() / max(1, both.sum()))


def _colour_regions(lab: Array, lesion: Mask) -> dict[str, Mask]:
    palette = _lab(np.array([[*COLOURS.values(), SKIN]]))[0]
    nearest = np.full(lesion.shape, -1)
    nearest[lesion] = np.linalg.norm(lab[lesion][:, None] - palette, axis=2).argmin(axis=1)
    regions = {name: nearest == number for number, name in enumerate(COLOURS)}
    return {name: one for name, one in regions.items() if one.sum() >= LEAST_SHARE * lesion.sum()}


def _deepest(region: Mask) -> Array:
    return np.array(cv2.minMaxLoc(cv2.distanceTransform(as_bytes(region), cv2.DIST_L2, 3))[3])


def measure(image: Image, mask: Mask) -> Measurements | None:
    """Of a mask at the image's size. None if there is too little of it to measure."""
    if mask.sum() < LEAST_PIXELS:
        return None
    colour, lesion, back = _upright(image, mask)
    if lesion.sum() < LEAST_PIXELS:
        return None
    lab, width = _lab(colour), mask.shape[1]
    shape, tint = zip(_asymmetry(lab, lesion, 0), _asymmetry(lab, lesion, 1), strict=True)
    regions = _colour_regions(lab, lesion)
    hull = cv2.convexHull(cv2.findNonZero(as_bytes(mask))).reshape(-1, 2)
    spans = np.linalg.norm(hull[:, None] - hull, axis=2)
    right, bottom = np.array(size_of(lesion)) - 1
    ends = np.array([[0, bottom / 2], [right, bottom / 2], [right / 2, 0], [right / 2, bottom]])

    def placed(points: Array) -> Array:
        return points @ back[:, :2].T + back[:, 2]

    return Measurements(
        shape_asymmetry=(shape[0], shape[1]),
        colour_asymmetry=(tint[0], tint[1]),
        border_irregularity=_irregularity(lesion),
        colours={name: float(one.sum() / lesion.sum()) for name, one in regions.items()},
        diameter=float(spans.max() + 1) / width,
        area=float(mask.sum()) / width**2,
        cut_off=bool(mask[[0, -1]].any() or mask[:, [0, -1]].any()),
        axes=placed(ends).reshape(2, 2, 2),
        widest=hull[list(np.unravel_index(spans.argmax(), spans.shape))] / width,
        colour_spots={name: placed(_deepest(one)) for name, one in regions.items()},
    )


def annotated(image: Image, mask: Mask, found: Measurements | None, size: Size) -> Image:
    """At `size`: the outline, the principal axes, the diameter, and a dot on each colour."""
    drawn = outline(resize(image, size), mask, BLUE)
    if found is None:
        return drawn
    for ends, colour in (found.axes[0], AXES), (found.axes[1], AXES), (found.widest, WHITE):
        cased_line(drawn, [(ends * size[0]).round().astype(np.int32)], colour, 0.75)
    radius = max(3, max(size) // 90)
    for name, spot in found.colour_spots.items():
        centre = (spot * size[0]).round().astype(int).tolist()
        cv2.circle(drawn, centre, radius + radius // 3, WHITE, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(drawn, centre, radius, COLOURS[name], cv2.FILLED, cv2.LINE_AA)
    return drawn
