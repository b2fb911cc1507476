"""From a picture to a classifier's input. A model's card carries all that this needs."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import cv2

from ..imaging.arrays import Image, as_bytes, resize, size_of
from ..imaging.pipeline import Pipeline
from ..segmentation import hmb_mas

type Box = tuple[slice, slice]
WHOLE: Box = slice(None), slice(None)
CROP_MARGIN = 0.15


@dataclass(frozen=True)
class Preparation:
    pipeline: str = ""
    """As `Pipeline` writes it."""
    lesion_crop: bool = False

    def __post_init__(self) -> None:
        Pipeline.parse(self.pipeline)

    @classmethod
    def of(cls, card: dict[str, Any]) -> Self:
        return cls(**card.get("preparation", {}))

    def card(self) -> dict[str, Any]:
        return {"preparation": asdict(self)}

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline.parse(self.pipeline)

    def box(self, image: Image) -> Box:
        """The part that the classifier sees. Rules find it, so it needs no second model."""
        if not self.lesion_crop:
            return WHOLE
        region = hmb_mas.segment(image, hmb_mas.REFINED).region
        if not region.any():
            return WHOLE
        x, y, across, down = (value / hmb_mas.SIDE for value in cv2.boundingRect(as_bytes(region)))

        def span(start: float, extent: float, length: int) -> slice:
            margin = CROP_MARGIN * extent
            first = max(0, int((start - margin) * length))
            return slice(first, max(first + 1, round((start + extent + margin) * length)))

        width, height = size_of(image)
        return span(y, down, height), span(x, across, width)

    def __call__(self, image: Image, side: int) -> Image:
        return resize(self._pipeline(image[self.box(image)]), (side, side))
