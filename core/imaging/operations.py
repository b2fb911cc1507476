"""The table of preprocessing operations, with their parameters and what to tell a student."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import filters
from .arrays import Image


@dataclass(frozen=True)
class Parameter:
    """Whole numbers if `step` is one. Lengths are in pixels at the working size."""

    title: str
    low: float
    high: float
    step: float
    default: float


@dataclass(frozen=True)
class Operation:
    title: str
    does: str
    hurts: str
    function: Callable[..., Image]
    """Of `filters`."""
    parameters: dict[str, Parameter] = field(default_factory=dict)
    fixed: dict[str, Any] = field(default_factory=dict)
    """The function's other arguments."""


def _scaler(name: str, does: str, hurts: str, reach: float | None = None) -> dict[str, Operation]:
    shown = {"reach": Parameter("Range shown, ±", 1, 6, 0.5, reach)} if reach else {}
    title = f"Scaler: {name}"
    return {name: Operation(title, does, hurts, filters.rescale, shown, {"scaler": name})}


OPERATIONS = {
    "stretch": Operation(
        "Contrast stretch",
        "Spreads the darkest to the brightest value over the whole range.",
        "One black corner or glint leaves it nothing to stretch, and clipping erases detail.",
        filters.stretch_contrast,
        {"clip_percent": Parameter("Clip at each end (%)", 0, 10, 0.5, 1)},
    ),
    "clahe": Operation(
        "CLAHE",
        "Raises contrast tile by tile, which brings out the pigment network.",
        "It raises noise and skin texture too, and weakens the lesion's contrast with the skin.",
        filters.clahe,
        {
            "clip_limit": Parameter("Clip limit", 0.5, 10, 0.5, 2),
            "tiles": Parameter("Tiles across", 1, 16, 1, 8),
        },
    ),
    "gamma": Operation(
        "Gamma",
        "Brightens the middle tones below 1, and darkens them above it.",
        "Brightening can wash out a faint lesion's border.",
        filters.gamma,
        {"exponent": Parameter("Gamma", 0.2, 3, 0.05, 0.8)},
    ),
    "shades-of-gray": Operation(
        "Shades of Gray",
        "Estimates the lamp's colour and divides it out, so that cameras agree.",
        "It takes the skin's own pink for a tint, and shifts the colours of a large lesion.",
        filters.shades_of_gray,
        {"power": Parameter("Power", 1, 12, 1, 6)},
    ),
    "hair-laplacian": Operation(
        "Hair removal, Laplacian",
        "Finds sharp dark ridges and paints over them from the skin beside.",
        "Dark dots and network lines are ridges too, and go with the hair.",
        filters.remove_hair_laplacian,
        {"sensitivity": Parameter("Threshold (deviations)", 1, 8, 0.5, 3)},
    ),
    "hair-black-hat": Operation(
        "Hair removal, black-hat",
        "Finds dark marks thinner than a width and paints over them.",
        "It misses pale hair, and a low threshold smears the lesion's own structure.",
        filters.remove_hair_black_hat,
        {
            "width": Parameter("Width", 3, 21, 2, 9),
            "threshold": Parameter("Threshold", 6, 60, 1, 14),
        },
    ),
    "gaussian": Operation(
        "Gaussian blur",
        "Averages each pixel with its neighbours, which hides noise.",
        "It blurs borders and fine structure just as much.",
        filters.gaussian,
        {"sigma": Parameter("Sigma", 0.25, 8, 0.25, 1)},
    ),
    "median": Operation(
        "Median",
        "Takes the middle value around each pixel, which removes specks and keeps edges.",
        "Dots and lines under half its width disappear.",
        filters.median,
        {"width": Parameter("Width", 3, 15, 2, 3)},
    ),
    "non-local-means": Operation(
        "Non-local means",
        "Averages each patch with similar ones nearby, which removes noise and keeps edges.",
        "Faint texture looks like noise to it, and turns to wax.",
        filters.non_local_means,
        {
            "strength": Parameter("Strength", 1, 30, 1, 10),
            "window": Parameter("Search window", 5, 21, 2, 9),
        },
    ),
    "wiener": Operation(
        "Wiener",
        "Turns down each frequency by the share of it that is probably noise.",
        "It treats the whole image alike, so sharp edges gain ripples.",
        filters.wiener,
        {"strength": Parameter("Noise level, × the estimate", 0.25, 5, 0.25, 1)},
    ),
    **_scaler(
        "normalise",
        "Divides by 255, which changes the numbers and not the picture.",
        "It leaves every difference in lighting between images.",
    ),
    **_scaler(
        "standardise",
        "Subtracts the image's mean and divides by its standard deviation.",
        "A pale lesion and a black one come out alike, though darkness is a sign.",
        3,
    ),
    **_scaler(
        "min-max",
        "Maps the image's smallest value to 0 and its largest to 1.",
        "Two extreme pixels decide the scale of all the rest.",
    ),
    **_scaler(
        "max-abs",
        "Divides by the image's largest value.",
        "One glint of 255 makes it do nothing.",
    ),
    **_scaler(
        "robust",
        "Subtracts the median and divides by the spread of the middle half of the values.",
        "A small lesion on even skin lands far outside the usual range.",
        2,
    ),
}
