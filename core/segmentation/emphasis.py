"""Drawing training images less often when the validation part holds nothing like them."""

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from ..imaging.arrays import Array, Image, Mask
from .examples import Examples

LEAST_VALIDATION = 100
LIMITS = 0.4, 1.5
"""Of a weight. No source is dropped: users bring images from everywhere."""


def _look(image: Image, mask: Mask) -> Array:
    """What tells one clinic's images from another's: colour, grain, and the lesion's size."""
    colour, spread = cv2.meanStdDev(image)
    grain = cv2.meanStdDev(cv2.Laplacian(image, cv2.CV_16S))[1]
    return np.r_[colour.flat, np.log1p([*spread.flat, *grain.flat, mask.sum()])]


def weights(train: Examples, val: Examples) -> Array:
    """For each training image: the odds that one like it is in validation, within limits."""
    if len(val) < LEAST_VALIDATION:
        return np.ones(len(train))
    pairs = (pair for part in (train, val) for pair in zip(part.images, part.masks, strict=True))
    looks = scale([_look(*pair) for pair in pairs])
    judge = LogisticRegression(class_weight="balanced", max_iter=1000)
    judge.fit(looks, np.arange(len(looks)) >= len(train))
    return np.clip(np.exp(judge.decision_function(looks[: len(train)])), *LIMITS)


def draw(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` shuffled indices, each as often as its weight deserves, to within one."""
    marks = (np.arange(count) + rng.random()) / count * weights.sum()
    return rng.permutation(np.searchsorted(np.cumsum(weights)[:-1], marks))
