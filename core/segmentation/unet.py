"""A mask, a confidence and an uncertainty map from any trained segmenter."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..imaging.arrays import Array, Image, Mask, Size, as_bytes, resize
from ..imaging.pipeline import Pipeline
from ..networks.inference import Predict, predictor
from ..networks.model_file import ModelFile
from .hmb_mas import largest_region
from .samples import FRAME, bounding_square, cut, paste, window_inside

CERTAIN = 8.0
"""A logit that leaves no doubt."""
CLOSE_UP = 2.2
"""The second look spans this many times the lesion's extent."""


def sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def enlarge(logits: Array, size: Size) -> Mask:
    """Where interpolated logits are positive, which is a smooth outline at any size."""
    levels = np.clip(logits * (127 / CERTAIN) + 128, 0, 255).astype(np.uint8)
    return cv2.resize(levels, size, interpolation=cv2.INTER_LINEAR_EXACT) >= 128


def _one_lesion(logits: Array) -> Array:
    """Lowers every region but the largest, and raises that one's holes."""
    found = logits > 0
    return np.where(found == largest_region(as_bytes(found)), logits, np.where(found, -1, 1))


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
    def __init__(self, model: ModelFile, predict: Predict | None = None) -> None:
        self.model = model
        self._predict = predict or predictor(model)
        self._pipeline = Pipeline.parse(model.card.get("pipeline", ""))

    def __call__(self, image: Image) -> Prediction:
        side, several = self.model.input_side, self.model.card["several_views"]
        frame = resize(self._pipeline(image), (FRAME, FRAME))
        whole = self._look(resize(frame, (side, side)), several)
        views = [resize(logits, (FRAME, FRAME)) for logits in whole]
        if several:
            window = self._close_up(views[0] + views[1] > 0)
            # Upside down, so that the four views are the four flips.
            close = self._look(cut(frame, window, side)[::-1], True)
            views += [paste(logits[::-1], window, -CERTAIN) for logits in close]
        return self._combine(np.array(views))

    def _look(self, image: Image, mirrored_too: bool) -> Array:
        """Logits for each view, the right way round."""
        batch = np.array([image, image[:, ::-1]] if mirrored_too else [image], np.float32)
        logits = self._predict(batch)[..., 0]
        logits[1:] = logits[1:, :, ::-1]
        return logits

    def _close_up(self, found: Array) -> Array:
        x, y, extent = bounding_square(largest_region(as_bytes(found)))
        return window_inside(x, y, extent * CLOSE_UP, self.model.input_side)

    def _combine(self, views: Array) -> Prediction:
        logits = _one_lesion(cv2.GaussianBlur(views.mean(axis=0), (0, 0), 1.5).astype(np.float32))
        probability = sigmoid(views).mean(axis=0)
        inside = logits > 0
        overlap = float(probability[inside].sum())
        agreement = overlap / max(1, inside.sum() + float(probability.sum()) - overlap)
        slope, intercept = self.model.card["confidence_line"]
        confidence = float(np.clip(slope * agreement + intercept, 0, 1)) if inside.any() else 0.0
        return Prediction(logits.astype(np.float32), probability, float(agreement), confidence)
