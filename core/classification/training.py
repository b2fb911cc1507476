"""Training one candidate after another on the same images, on any Keras backend."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from ..evaluation.class_scores import ClassScores
from ..imaging.arrays import Array
from ..imaging.augmentation import oriented
from ..networks.backbones import Network
from ..networks.training import warm_cosine
from ..progress import Progress, silent
from .classifier import BATCH, scaled, softmax
from .examples import Examples, spool
from .network import Candidate, Trunk, forward
from .settings import IMAGENET, WEIGHT_OPTIMISERS, Settings, Setup

CACHED_VALUES = 16_384
"""The frozen layers' output is kept if it has at most this many numbers for an image."""
SAMPLE = 256


@dataclass(frozen=True)
class Trained:
    network: Network
    """Good until the trainer's next training."""
    card: dict[str, Any]
    validation: dict[str, Any]
    """`balanced_accuracy`, `accuracy`, and `loss` with every class counting equally."""


def weight_optimiser(settings: Settings, steps: int) -> Any:
    name, options = WEIGHT_OPTIMISERS[settings.weight_optimiser]
    if settings.learning_rate:
        options = options | {"learning_rate": warm_cosine(settings.learning_rate, steps)}
    return getattr(keras.optimizers, name)(weight_decay=settings.weight_decay, **options)


class Trainer:
    """Keras computes only the layers that train. Frozen ones run apart, and once if they can."""

    def __init__(
        self,
        backbone: str,
        setup: Setup,
        classes: list[str],
        train: Examples,
        val: Examples,
        seed: int,
        folder: Path,
    ) -> None:
        rng = np.random.default_rng(seed)
        self._setup, self._classes, self._val, self._folder = setup, classes, val, folder
        self._train = train.balanced(rng, folder) if setup.balance_by_copies else train
        sample = train.pixels[rng.permutation(len(train.labels))[:SAMPLE]]
        self._trunk = Trunk(backbone, setup, scaled(sample, IMAGENET))
        self._card = {"task": "classifier", "classes": classes, "backbone": backbone}
        self._kept: dict[str, tuple[tuple[str, str], Array]] = {}

    def _through_frozen(
        self, pixels: Array, views: int, cut: str, scaler: str, exact: bool, progress: Progress
    ) -> Iterator[Array]:
        """One row for each image, then again for each further view."""
        frozen = self._trunk.up_to(cut, exact)
        for view in range(views):
            for start in range(0, len(pixels), BATCH):
                progress((view + start / len(pixels)) / views, "Running the frozen layers")
                yield from frozen(scaled(oriented(pixels[start : start + BATCH], view), scaler))

    def _cached(self, part: str, key: tuple[str, str], rows: Iterator[Array]) -> Array:
        if part not in self._kept or self._kept[part][0] != key:
            self._kept[part] = key, spool(rows, self._folder)
        return self._kept[part][1]

    def _feed(
        self, candidate: Candidate, settings: Settings, rng: np.random.Generator, progress: Progress
    ) -> Callable[[Array], Array]:
        """From the numbers of some training images to the tail's input."""
        pixels, views = self._train.pixels, self._setup.views
        key = candidate.cut, settings.scaler
        augmentation = settings.augmentation
        if not augmentation and math.prod(candidate.tail.input_shape[1:]) <= CACHED_VALUES:
            # Training does not feel 16-bit rounding. Scores always come from exact arithmetic.
            rows = self._through_frozen(pixels, views, *key, False, progress)
            kept = self._cached("train", key, rows)
            return lambda chosen: kept[chosen + len(pixels) * rng.integers(views, size=len(chosen))]
        frozen = self._trunk.up_to(candidate.cut, exact=False)

        def feed(chosen: Array) -> Array:
            batch = oriented(pixels[chosen], int(rng.integers(views)))
            if augmentation:
                batch = np.stack([augmentation.apply(image, rng) for image in batch])
            return frozen(scaled(batch, settings.scaler))

        return feed

    def _validate(self, candidate: Candidate, scaler: str) -> dict[str, Any]:
        val, key = self._val, (candidate.cut, scaler)
        rows = self._through_frozen(val.pixels, 1, *key, True, silent)
        features, tail = self._cached("val", key, rows), forward(candidate.tail)
        starts = range(0, len(features), BATCH)
        logits = np.concatenate([tail(features[i : i + BATCH].copy()) for i in starts])
        if not np.isfinite(logits).all():
            raise FloatingPointError("The network's output stopped being a number.")
        scores = ClassScores.of(self._classes, val.labels, logits.argmax(axis=1))
        true_class = softmax(logits)[np.arange(len(logits)), val.labels].clip(1e-7)
        return {
            "balanced_accuracy": scores.balanced_accuracy.value,
            "accuracy": scores.accuracy.value,
            "loss": float(np.mean(-np.log(true_class) * val.weights())),
        }

    def train(self, settings: Settings, seed: list[int], progress: Progress = silent) -> Trained:
        """Raises `FloatingPointError` if the training diverges."""
        rng = np.random.default_rng(seed)
        candidate = self._trunk.candidate(settings, len(self._classes), rng)
        feed = self._feed(
            candidate, settings, rng, lambda share, stage: progress(0, f"{stage}, {share:.0%}")
        )
        labels = np.eye(len(self._classes), dtype=np.float32)[self._train.labels]
        weights, smoothing = self._train.weights(), self._setup.label_smoothing
        steps = max(math.ceil(len(labels) / settings.batch_size), self._setup.least_steps)
        candidate.tail.compile(
            weight_optimiser(settings, steps * settings.epochs),
            keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=smoothing),
        )
        for epoch in range(settings.epochs):
            # Wrapping round fills the last batch, so that only one shape is ever traced.
            order = np.resize(rng.permutation(len(labels)), (steps, settings.batch_size))
            for step, chosen in enumerate(order):
                stage = f"Epoch {epoch + 1} of {settings.epochs}"
                progress((epoch + step / steps) / settings.epochs, stage)
                loss = candidate.tail.train_on_batch(feed(chosen), labels[chosen], weights[chosen])
                if not np.isfinite(loss):
                    raise FloatingPointError(
                        f"The loss stopped being a number in epoch {epoch + 1}."
                    )
        card = self._card | {
            "scaler": settings.scaler,
            "last_map": self._trunk.last_map,
            "settings": asdict(self._setup) | asdict(settings),
        }
        return Trained(candidate.whole, card, self._validate(candidate, settings.scaler))
