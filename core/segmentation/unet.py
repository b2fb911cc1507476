"""A mask, a confidence and an uncertainty map from any trained segmenter."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from ..imaging.arrays import Array, Image, Mask, Size, as_bytes, resize
from ..imaging.pipeline import Pipeline
from ..networks.inference import Predict, predictor
from ..networks.model_file import ModelFile
from ..parallel import THREADS
from .hmb_mas import largest_region
from .samples import FRAME, bounding_square, cut, paste, window_inside

CERTAIN = 8.0
"""A logit that leaves no doubt."""
CLOSE_UP = 1.4
"""The second look spans this many times the lesion's extent."""
CLOSE_UP_SHARE = 2 / 3
"""Of the mask. The rest is the whole image's."""
OVERCONFIDENCE = 2.2
"""The Jaccard loss makes logits this many times too large, measured on validation pixels."""


def sigmoid(logits: Array) -> Array:
    odds = np.exp(np.minimum(logits, 30))
    return np.divide(odds, odds + 1)


def enlarge(logits: Array, size: Size) -> Mask:
    """Where interpolated logits are positive, which is a smooth outline at any size."""
    levels = np.clip(logits * (127 / CERTAIN) + 128, 0, 255).astype(np.uint8)
    return cv2.resize(levels, size, interpolation=cv2.INTER_LINEAR_EXACT) >= 128


def _one_lesion(logits: Array) -> Array:
    """Lowers every region but the largest, and raises that one's holes."""
    found = logits > 0
    return np.where(found == largest_region(as_bytes(found)), logits, np.where(found, -1, 1))


def _darker_on_the_right(frame: Image) -> bool:
    left, right = (sum(cv2.sumElems(half)) for half in np.hsplit(frame, 2))
    return right < left


def _allowance(agreement: float) -> float:
    """What to add to logits. A pixel raises an expected Jaccard J if its odds are above J."""
    return -OVERCONFIDENCE * math.log(max(agreement, 0.3)) if agreement else 0


@dataclass(frozen=True)
class Prediction:
    logits: Array
    """Over the whole image, squashed to a square."""
    probability: Array
    """The mean over views, before stray regions are dropped."""
    agreement: float
    """The Jaccard to expect if `probability` were exact."""
    confidence: float
    """`agreement`, mapped to the Jaccard that such masks reached on validation images."""

    def mask(self, size: Size) -> Mask:
        return enlarge(self.logits, size)

    @property
    def empty(self) -> bool:
        return not (self.logits > 0).any()

    @property
    def uncertainty(self) -> Array:
        """0 where the network is sure, 1 where it is torn or its views disagree."""
        return 2 * np.sqrt(self.probability * (1 - self.probability))


class Segmenter:
    def __init__(
        self, model: ModelFile, predict: Predict | None = None, many: bool = False
    ) -> None:
        """`many` suits it to many images on several threads, and slows it for one."""
        self.model, self._several = model, model.card["several_views"]
        self._mirrors = self._several and model.card.get("mirrors", True)
        batch = 2 if self._mirrors else 1
        self._predict = predict or predictor(model, at_once=THREADS if many else 1, batch=batch)
        self._pipeline = Pipeline.parse(model.card.get("pipeline", ""))

    def __call__(self, image: Image) -> Prediction:
        frame = resize(self._pipeline(image), (FRAME, FRAME))
        # Without mirrored views, this is how an image and its mirror get the same mask.
        if self._several and not self._mirrors and _darker_on_the_right(frame):
            return self._combine(self._views(cv2.flip(frame, 1))[..., ::-1])
        return self._combine(self._views(frame))

    def _views(self, frame: Image) -> Array:
        """Logits over the frame: those from the whole image, then as many from a close-up."""
        side = self.model.input_side
        views = [resize(one, (FRAME, FRAME)) for one in self._look(resize(frame, (side, side)))]
        if self._several:
            window = self._close_up(np.greater(sum(views), 0))
            close = self._look(cut(frame, window, side), sideways=True)
            views += [paste(logits, window, -CERTAIN) for logits in close]
        return np.array(views)

    def _look(self, image: Image, sideways: bool = False) -> list[Array]:
        """Logits for each view, the right way round."""
        views = [image, cv2.flip(image, 1)] if self._mirrors else [image]
        turn: Callable[[Array], Array] = cv2.transpose if sideways else np.asarray
        outputs = self._predict(np.array([turn(view) for view in views], np.float32))
        first, *mirrored = (turn(logits) for logits in outputs[..., 0])
        return [first, *(cv2.flip(logits, 1) for logits in mirrored)]

    def _close_up(self, found: Array) -> Array:
        x, y, extent = bounding_square(largest_region(as_bytes(found)))
        return window_inside(x, y, extent * CLOSE_UP, self.model.input_side)

    def _combine(self, views: Array) -> Prediction:
        mean, each = views[0], len(views) // 2
        if self._several:
            shares = np.array([1 - CLOSE_UP_SHARE, CLOSE_UP_SHARE], np.float32).repeat(each) / each
            mean = np.einsum("v,vyx->yx", shares, views)
        logits: Array = cv2.GaussianBlur(mean, (0, 0), 1.5)
        # One view at a time stays in the cache.
        probability = np.divide(sum(map(sigmoid, views)), len(views))
        inside = largest_region(as_bytes(logits > 0))
        overlap = float(probability[inside].sum())
        agreement = overlap / max(1, inside.sum() + float(probability.sum()) - overlap)
        if self._several:  # a published network keeps its paper's threshold
            logits += _allowance(float(agreement))
        logits = _one_lesion(logits)
        slope, intercept = self.model.card["confidence_line"]
        confidence = float(np.clip(slope * agreement + intercept, 0, 1)) if inside.any() else 0.0
        return Prediction(logits.astype(np.float32), probability, float(agreement), confidence)
