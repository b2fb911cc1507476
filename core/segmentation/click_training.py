"""Teaching the click corrector on its own successive errors, with simulated clicks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np

from ..imaging.arrays import Array, Image, Mask, as_bytes, resize
from ..networks.compact_unet import with_hints
from ..networks.inference import keras_predictor, predictor
from ..networks.model_file import ModelFile
from . import hmb_mas
from .clicks import HINT_CHANNELS, SHIPPED, SIDE, Click, change_field, network_input
from .examples import Examples
from .recipes import Recipe
from .samples import FRAME, Random, cut, random_turn, recolour, window
from .simulated_clicks import jaccard_by_click, simulated_click
from .training import compile_for
from .unet import Segmenter

SIZE = (FRAME, FRAME)
POOL = 192
"""Corrections in progress. A batch draws from many, so that successive batches differ."""


def _waves(rng: Random) -> Array:
    cells = rng.integers(3, 12)
    grid = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(grid, SIZE, interpolation=cv2.INTER_CUBIC)


def _redrawn(mask: Mask, spread: float, rng: Random) -> Mask:
    """Another hand's outline: tighter or looser all round, and wandering."""
    inner, outer = (cv2.distanceTransform(as_bytes(m), cv2.DIST_L2, 5) for m in (mask, ~mask))
    shift = (rng.normal(0, 0.7) + _waves(rng)) * spread * math.sqrt(mask.sum() / math.pi)
    redrawn = hmb_mas.largest_region(as_bytes(cv2.blur(inner - outer, (3, 3)) + shift > 0))
    return redrawn if redrawn.any() else mask


@dataclass
class _Correction:
    frame: Image
    truth: Mask
    mask: Mask
    clicks_left: int
    clicks: list[Click] = field(default_factory=list)


class ClickTraining:
    """`start` makes the masks to correct. If it is a compact U-Net, the corrector grows from it."""

    def __init__(
        self, recipe: Recipe, train: Examples, val: Examples, seed: int, start: ModelFile
    ) -> None:
        self._recipe, self._train, self._val, self._seed = recipe, train, val, seed
        self._start, self._propose = start, predictor(start)
        if start.card.get("recipe", {}).get("family") == "compact-unet":
            self.network = with_hints(start.to_keras(), SIDE, HINT_CHANNELS)
        else:
            self.network = ModelFile.read(SHIPPED).to_keras()
        self.steps = math.ceil(len(train) / recipe.batch)
        compile_for(self.network, recipe, self.steps * recipe.epochs)
        self._pool: list[_Correction] = []

    def _first_mask(self, frame: Image, truth: Mask, rng: Random) -> Mask:
        kind = rng.random()
        if kind < 0.04:
            return np.zeros_like(truth)
        if kind < 0.2:
            rules = hmb_mas.REFINED if kind < 0.15 else hmb_mas.PUBLISHED
            return hmb_mas.segment(frame, rules).region
        if kind < 0.4:
            return _redrawn(truth, 0.2, rng)
        # The U-Net has learnt these images, so its errors on new ones have to be imitated.
        view = resize(frame, (self._start.input_side,) * 2)
        logits = self._propose(view[None].astype(np.float32))[0, ..., 0]
        doubt = rng.normal(0.5, 2.5) + 1.5 * _waves(rng)
        return hmb_mas.largest_region(as_bytes(resize(logits, SIZE) > doubt))

    def _begin(self, rng: Random) -> _Correction:
        index = rng.integers(len(self._train))
        x, y = FRAME / 2 + rng.uniform(-10, 10, 2)
        turn = random_turn(rng, any_angle=rng.random() < 0.4)
        view = window(x, y, FRAME * rng.uniform(0.75, 1), FRAME, turn)
        frame = recolour(cut(self._train.images[index], view, FRAME), rng)
        truth = cut(as_bytes(self._train.masks[index]), view, FRAME) > 127
        truth = hmb_mas.largest_region(as_bytes(truth))
        if rng.random() < 0.35:  # so that only the clicks, and not memory, can tell the answer
            truth = _redrawn(truth, 0.12, rng)
        return _Correction(
            frame, truth, self._first_mask(frame, truth, rng), int(rng.integers(2, 7))
        )

    def _click(self, slot: int, rng: Random) -> _Correction:
        """Adds the next click to a slot's correction, or to a new one if that is finished."""
        while True:
            one = self._pool[slot]
            click = simulated_click(one.mask, one.truth, rng if rng.random() < 0.2 else None)
            if click and one.clicks_left:
                one.clicks.append(click)
                one.clicks_left -= 1
                return one
            self._pool[slot] = self._begin(rng)

    def batches(self, epoch: int) -> Iterator[tuple[list[Array], Array]]:
        rng = np.random.default_rng([self._seed, epoch])
        self._pool = self._pool or [self._begin(rng) for _ in range(POOL)]
        predict = keras_predictor(self.network)
        for _ in range(self.steps):
            slots = rng.choice(POOL, self._recipe.batch, replace=False)
            chosen = [self._click(slot, rng) for slot in slots]
            prepared = [network_input(one.frame, one.mask, one.clicks, SIZE) for one in chosen]
            views, pixels, hints = (np.array(part) for part in zip(*prepared, strict=True))
            truths = []
            for one, view, logits in zip(chosen, views, predict(pixels, hints), strict=True):
                truths.append(cut(as_bytes(one.truth), view, SIDE) / np.float32(255))
                change = change_field(logits[..., 0], view, one.mask, one.clicks, SIZE) > 0
                one.mask = np.where(change, one.clicks[-1].inside, one.mask)
            yield [pixels, hints], np.array(truths)[..., None]

    def validate(self, model: ModelFile) -> float | None:
        """Mean Jaccard after three simulated clicks on the starting U-Net's masks."""
        segmenter, predict = Segmenter(self._start, self._propose), predictor(model)
        scores = [
            jaccard_by_click(image, segmenter(image).mask(SIZE), truth, 3, predict)[-1]
            for image, truth in zip(self._val.images, self._val.masks, strict=True)
        ]
        return float(np.mean(scores)) if scores else None
