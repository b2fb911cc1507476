"""A mask that a source offers, whatever its format, and how it is fitted to its image."""

from collections.abc import Callable
from dataclasses import dataclass

from ..errors import UserError
from ..imaging.arrays import Mask, Size, resize_mask, size_of
from ..imaging.reading import turn_upright

type MaskReader = Callable[[], tuple[Mask | None, str | None]]
"""Gives the mask and its class, where it has them."""
UNLABELLED = "lesion"
"""The category of an outline whose image has no class."""
_NO_CLASS = {
    "",
    UNLABELLED,
    "lesions",
    "skin lesion",
    "skin_lesion",
    "mask",
    "object",
    "foreground",
}


@dataclass(frozen=True, slots=True)
class Annotation:
    origin: str
    """What to call it in a report."""
    read: MaskReader


def class_named(category: str) -> str | None:
    return None if category.strip().lower() in _NO_CLASS else category.strip()


def _same_shape(a: Size, b: Size) -> bool:
    """To within the rounding of the smaller one's sides."""
    return abs(a[0] * b[1] / (a[1] * b[0]) - 1) <= max(0.005, 1 / min(*a, *b))


def fit_mask(mask: Mask, size: Size, orientation: int) -> Mask:
    """Taken as upright, unless only the photograph's stored orientation fits it."""
    if _same_shape(size_of(mask), size):
        return resize_mask(mask, size)
    if orientation > 4 and _same_shape(size_of(mask), size[::-1]):
        return resize_mask(turn_upright(mask, orientation), size)
    raise UserError(
        "The mask is {}×{} and its image {}×{}, which is another shape.".format(
            *size_of(mask), *size
        )
    )
