"""One image's masks beside its reference, for the pages that compare methods live."""

from dataclasses import replace

import numpy as np

from ..evaluation.mask_scores import jaccard
from ..imaging.arrays import Mask, fit_within, resize_mask, size_of
from ..memory import pixel_cache
from ..segmentation.hmb_mas import REFINEMENTS, Outcome, Settings, segment
from ..workspace import Workspace
from ..workspace.images import ImageRecord

LIVE_SIDE = 1024
"""Live pictures and scores use no more pixels than this across, so any image responds alike."""


def live_reference(workspace: Workspace, image: ImageRecord) -> Mask | None:
    if image.reference_id is None:
        return None
    return workspace.masks.pixels(image.reference_id, fit_within(image.size, LIVE_SIDE))


def scored_mask(outcome: Outcome, reference: Mask) -> Mask:
    """The outcome's mask at the reference's size. A skipped image has none, and scores 0."""
    if outcome.failure:
        return np.zeros_like(reference)
    return resize_mask(outcome.region, size_of(reference))


@pixel_cache(16)
def refinement_effects(
    workspace: Workspace, image_id: int, reference_id: int, settings: Settings
) -> dict[str, float]:
    """Jaccard with each refinement on, less Jaccard with it off, the rest staying as they are."""
    image = workspace.images.get(image_id)
    pixels = workspace.images.pixels(image)
    reference = workspace.masks.pixels(reference_id, fit_within(image.size, LIVE_SIDE))

    def score(variant: Settings) -> float:
        return jaccard(scored_mask(segment(pixels, variant), reference), reference)

    now = score(settings)
    effects = {}
    for name in REFINEMENTS:
        is_on = getattr(settings, name)
        switched = score(replace(settings, **{name: not is_on}))
        effects[name] = now - switched if is_on else switched - now
    return effects
