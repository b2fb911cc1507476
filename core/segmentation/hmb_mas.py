"""HMB-MAS, the rule-based segmenter of Balaha et al., step by step, with optional refinements."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..imaging.arrays import Array, Image, Mask, as_bytes, resize, resize_mask, size_of
from ..imaging.filters import stretch_contrast
from . import refinements

SIDE = 256
"""The method's sizes are in pixels of an image this large."""
REFINEMENTS = (
    "hair_suppression",
    "field_of_view",
    "colour_distance",
    "global_threshold",
    "central_region",
    "no_area_rule",
)


@dataclass(frozen=True)
class Settings:
    """The defaults are the published method."""

    clip_percent: float = 0.0
    blur: int = 5
    window: int = 125
    offset: int = 3
    iterations: int = 3
    least_percent: float = 5.0
    hair_suppression: bool = False
    hair_width: int = 5
    field_of_view: bool = False
    colour_distance: bool = False
    global_threshold: bool = False
    reach: float = 0.3
    central_region: bool = False
    margin: int = 1
    no_area_rule: bool = False

    @property
    def name(self) -> str:
        return {PUBLISHED: "HMB-MAS", REFINED: "HMB-MAS refined"}.get(self, "HMB-MAS adjusted")


PUBLISHED = Settings()
REFINED = replace(PUBLISHED, iterations=1, **dict.fromkeys(REFINEMENTS, True))


@dataclass(frozen=True)
class Outcome:
    pictures: dict[str, Array]
    """What each step up to the choice of region made, in order."""
    region: Mask
    """The chosen region, 256×256, whether or not it passed."""
    failure: str | None
    """Why there is no mask, as a sentence."""

    @property
    def percent(self) -> float:
        return 100 * float(self.region.mean())


def largest_region(binary: Array) -> Mask:
    """The outer contour of largest area, filled: a local threshold leaves big lesions hollow."""
    contours, _ = cv2.findContours(binary, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = sorted(contours, key=cv2.contourArea)[-1:]
    return cv2.drawContours(np.zeros_like(binary), largest, -1, 255, cv2.FILLED) > 0


def _failure(region: Mask, settings: Settings) -> str | None:
    if not region.any():
        return "No region is darker than its surroundings."
    if not settings.no_area_rule and 100 * region.sum() < settings.least_percent * region.size:
        return (
            f"The region covers {100 * region.mean():.2f}% of the image, "
            f"under the {settings.least_percent:g}% that the rule asks for."
        )
    return None


def segment(image: Image, settings: Settings = PUBLISHED) -> Outcome:
    pictures: dict[str, Array] = {}
    small = resize(image, (SIDE, SIDE))
    colour = pictures["stretch"] = stretch_contrast(small, settings.clip_percent)
    if settings.hair_suppression:
        colour = refinements.suppress_hair(colour, settings.hair_width)
        pictures["hair_suppression"] = colour
    view = np.ones((SIDE, SIDE), bool)
    if settings.field_of_view:
        view = refinements.field_of_view(small)
        if not view.all():  # or the rim would darken the local threshold beside it
            colour = np.where(view[..., None], colour, np.median(colour[view], 0).astype(np.uint8))
        pictures["field_of_view"] = colour

    if settings.colour_distance:
        grey = refinements.skin_likeness(colour, view)
    else:
        grey = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
    pictures["grey"] = grey
    grey = pictures["blur"] = cv2.GaussianBlur(grey, (settings.blur, settings.blur), 0)

    if settings.global_threshold:
        binary = refinements.global_threshold(grey, view, settings.reach)
    else:
        method = cv2.ADAPTIVE_THRESH_GAUSSIAN_C, cv2.THRESH_BINARY_INV
        binary = cv2.adaptiveThreshold(grey, 255, *method, settings.window, settings.offset)
    binary = pictures["threshold"] = binary * view
    square = np.ones((3, 3), np.uint8)
    binary = cv2.erode(binary, square, iterations=settings.iterations)
    binary = pictures["open"] = cv2.dilate(binary, square, iterations=settings.iterations)

    if settings.central_region:
        region = refinements.central_region(binary, settings.margin)
    else:
        region = largest_region(binary)
    pictures["region"] = as_bytes(region)
    return Outcome(pictures, region, _failure(region, settings))


def region_of_interest(image: Image, region: Mask, settings: Settings = PUBLISHED) -> Image:
    """The last step, at `image`'s size: the stretched image, black outside the region."""
    inside = resize_mask(region, size_of(image))
    return stretch_contrast(image, settings.clip_percent) * inside[..., None]
