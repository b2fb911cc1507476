"""A stand-in for a person who corrects a mask, to train and to score the click corrector."""

import cv2
import numpy as np

from ..evaluation.mask_scores import jaccard
from ..imaging.arrays import Array, Image, Mask, as_bytes
from ..imaging.run_lengths import RunLengths
from ..networks.inference import Predict
from .clicks import Click, apply_click


def _depth(region: Mask) -> Array:
    """Each pixel's distance from the region's border, of which the image's edge is a part."""
    padded = np.pad(as_bytes(region), 1)
    return cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]


def simulated_click(
    mask: Mask, truth: Mask, rng: np.random.Generator | None = None
) -> Click | None:
    """At the deepest point of the largest error; with `rng`, somewhere well inside it."""
    largest, area = None, 0
    for error in truth & ~mask, mask & ~truth:
        count, regions, statistics, _ = cv2.connectedComponentsWithStats(as_bytes(error))
        areas = statistics[1:, cv2.CC_STAT_AREA]
        if count > 1 and areas.max() > area:
            largest, area = regions == areas.argmax() + 1, int(areas.max())
    if largest is None:
        return None
    depth = _depth(largest).ravel()
    place = rng.choice(np.flatnonzero(depth > depth.max() * 0.3)) if rng else depth.argmax()
    y, x = divmod(int(place), truth.shape[1])
    return Click(x, y, bool(truth[y, x]))


def jaccard_by_click(
    image: Image, mask: Mask, truth: Mask, count: int, predict: Predict | None = None
) -> list[float]:
    """Jaccard at the start and after each of `count` simulated clicks."""
    clicks: list[Click] = []
    scores = [jaccard(mask, truth)]
    for _ in range(count):
        if click := simulated_click(mask, truth):
            clicks.append(click)
            mask = apply_click(image, RunLengths.encode(mask), clicks, predict=predict).decode()
        scores.append(jaccard(mask, truth))
    return scores
