"""A mask, a confidence and an uncertainty map from any trained segmenter."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..imaging.arrays import Array, Image, Mask, Size, as_bytes, resize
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

    def __call__(self, image: Image) -> Prediction:
        return self.batch([image])[0]

    def batch(self, images: Sequence[Image]) -> list[Prediction]:
        side = self.model.input_side
        frames = [resize(image, (FRAME, FRAME)) for image in images]
        several = self.model.card["several_views"]
        wholes = self._views([resize(frame, (side, side)) for frame in frames], several)
        views = [[resize(logits, (FRAME, FRAME)) for logits in whole] for whole in wholes]
        if several:
            windows = [self._close_up(seen[0] + seen[1] > 0) for seen in views]
            # Upside down, so that the four views are the four flips.
            crops = [cut(f, w, side)[::-1] for f, w in zip(frames, windows, strict=True)]
            for seen, window, close in zip(views, windows, self._views(crops, True), strict=True):
                seen += [paste(logits[::-1], window, -CERTAIN) for logits in close]
        return [self._combine(np.array(seen)) for seen in views]

    def _views(self, images: list[Image], mirrored: bool) -> Array:
        """Logits by image and view, each the right way round."""
        batch = np.array([[i, i[:, ::-1]] if mirrored else [i] for i in images], np.float32)
        logits = self._predict(batch.reshape(-1, *batch.shape[2:])).reshape(batch.shape[:4])
        logits[:, 1:] = logits[:, 1:, :, ::-1]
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
