"""Training one candidate after another on the same images, on any Keras backend."""

import io
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import keras
import numpy as np

from ..evaluation.class_scores import ClassScores
from ..imaging.arrays import Array
from ..imaging.augmentation import blended, oriented, recopied
from ..imaging.spooling import spool
from ..memory import release_memory
from ..networks.backbones import BACKBONES, Network, Tensor, pretrained
from ..networks.device import gpu_has_bfloat16
from ..networks.model_file import ModelFile
from ..networks.training import made_ahead
from ..progress import Progress, silent, within
from .classifier import BATCH, scaled, softmax
from .examples import Examples
from .fitting import Fitter
from .network import Trunk
from .settings import AS_PRETRAINED, Settings, Setup

CACHED_VALUES = 16_384
"""The frozen layers' output is kept if it has at most this many numbers for an image."""
SAMPLE = 256


@dataclass(frozen=True)
class Task:
    """What a trainer needs, in a form that can be sent to another machine."""

    backbone: str
    setup: Setup
    classes: list[str]
    train: Examples
    val: Examples
    seed: int


class Trainer:
    """Keras computes only the layers that train. Frozen ones run apart, and once if they can."""

    def __init__(
        self, task: Task, folder: Path, build: Callable[[Tensor], Network] | None = None
    ) -> None:
        """`build` stands in for the table's way to make the backbone."""
        rng, setup = np.random.default_rng(task.seed), task.setup
        keras.utils.set_random_seed(task.seed)
        keras.config.set_dtype_policy("mixed_bfloat16" if gpu_has_bfloat16() else "float32")
        self.task, self._folder = task, folder
        self.train = task.train.balanced(rng, folder) if setup.balance == "copies" else task.train
        row = BACKBONES.get(task.backbone)
        self._own_scaler = row.scaler if row else "normalise"
        sample = task.train.sample(SAMPLE, setup.side, rng)
        image = keras.Input((setup.side, setup.side, 3), name="image")
        backbone = build(image) if build else pretrained(task.backbone, image)
        taps = row.taps if row else ()
        self.trunk = Trunk(backbone, taps, setup, scaled(sample, self._own_scaler))
        self._kept: dict[str, tuple[object, Array]] = {}
        self._fitter: tuple[object, Fitter] | None = None

    def _fitter_for(self, settings: Settings) -> Fitter:
        learning, setup = self.trunk.learning(settings.learn_ratio), self.task.setup
        shape = learning, settings.hidden_units
        key = shape, settings.loss, settings.weight_optimiser, bool(settings.weight_decay)
        if self._fitter is None or self._fitter[0] != key:
            self._fitter = None
            release_memory()  # the last graph's
            classes = len(self.task.classes)
            candidate = self.trunk.candidate(learning, settings.hidden_units, classes)
            priors: Array = np.ones(classes)
            if setup.balance == "sampling":
                priors = np.bincount(self.train.labels, self.train.chances(), classes)
            log_priors = np.log(priors / priors.mean(), dtype=np.float32)
            self._fitter = key, Fitter(candidate, settings, setup, log_priors)
        return self._fitter[1]

    def start(self, settings: Settings, seed: Sequence[int]) -> Training:
        """The previous training is spoilt."""
        if settings.scaler == AS_PRETRAINED:
            settings = replace(settings, scaler=self._own_scaler)
        fitter = self._fitter_for(settings)
        fitter.reset(settings, np.random.default_rng(seed))
        return Training(self, fitter, settings, seed)

    def frozen_output(self, part: str, cut: Any, scaler: str, progress: Progress = silent) -> Array:
        """For `train` or `val`: one row for each image, then again for each further view."""
        examples, views = self.task.val, 1
        if part == "train":
            examples, views = self.train, self.task.setup.views

        def rows() -> Iterator[Array]:
            frozen, pixels = self.trunk.up_to(cut), examples.pixels
            for view in range(views):
                for start in range(0, len(pixels), BATCH):
                    done = (view + start / len(pixels)) / views
                    progress(0, f"Running the frozen layers, {done:.0%}")
                    yield from frozen(scaled(oriented(pixels[start : start + BATCH], view), scaler))

        if part not in self._kept or self._kept[part][0] != (cut, scaler):
            self._kept[part] = (cut, scaler), spool(rows(), self._folder)
        return self._kept[part][1]


class Training:
    """One candidate's. Each epoch has its own seed, so a resumed one goes on as it would have."""

    def __init__(
        self, trainer: Trainer, fitter: Fitter, settings: Settings, seed: Sequence[int]
    ) -> None:
        self._trainer, self._fitter, self.settings, self._seed = trainer, fitter, settings, seed
        self._task, self._cut = trainer.task, fitter.candidate.cut
        self._truth = np.eye(len(self._task.classes), dtype=np.float32)[trainer.train.labels]

    def _varied(self, chosen: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        setup, truth = self._task.setup, self._truth[chosen]
        batch = oriented(self._trainer.train.pixels[chosen], int(rng.integers(setup.views)))
        if augmentation := self.settings.augmentation:
            batch = np.stack([augmentation.apply(image, rng) for image in batch])
        if setup.recopy:
            batch = np.stack([recopied(image, setup.side, rng) for image in batch])
        if setup.mixup:
            batch, truth = blended(batch, truth, setup.mixup, rng)
        return scaled(batch, self.settings.scaler), truth

    def _lessons(
        self, order: Array, rng: np.random.Generator, progress: Progress
    ) -> Iterator[tuple[Array, Array]]:
        """From the numbers of each batch's images to the tail's input and its targets."""
        trainer, setup = self._trainer, self._task.setup
        small = math.prod(self._cut.output.shape[1:]) <= CACHED_VALUES
        if not small or self.settings.augment or setup.recopy or setup.mixup:
            frozen, varied = trainer.trunk.up_to(self._cut), made_ahead(self._varied, order, rng)
            return ((frozen(pixels), targets) for pixels, targets in varied)
        kept = trainer.frozen_output("train", self._cut, self.settings.scaler, progress)
        rows = order + len(trainer.train.labels) * rng.integers(setup.views, size=order.shape)
        return ((kept[chosen], self._truth[chosen % len(self._truth)]) for chosen in rows)

    def _order(self, rng: np.random.Generator) -> Array:
        """(steps, batch size). Wrapping round fills the last batch, so one shape is traced."""
        train, setup = self._trainer.train, self._task.setup
        count, size = len(train.labels), self.settings.batch_size
        shape = max(math.ceil(count / size), setup.least_steps), size
        if setup.balance == "sampling":
            return rng.choice(count, shape, p=train.chances())
        return np.resize(rng.permutation(count), shape)

    def epoch(self, number: int, progress: Progress = silent) -> float:
        """Its mean loss. Raises `FloatingPointError` if the training diverges."""
        rng, epochs = np.random.default_rng([*self._seed, number + 1]), self.settings.epochs
        train, progress = self._trainer.train, within(progress, number, epochs)
        weighted = self._task.setup.balance == "weights"
        weights = train.weights() if weighted else np.ones(len(train.labels), np.float32)
        order, total = self._order(rng), 0.0
        for step, (inputs, targets) in enumerate(self._lessons(order, rng, progress)):
            progress(step / len(order), f"Epoch {number + 1} of {epochs}")
            share = (number + (step + 0.5) / len(order)) / epochs
            total += self._fitter.step(share, inputs, targets, weights[order[step]])
            if not math.isfinite(total):
                raise FloatingPointError(f"The loss stopped being a number in epoch {number + 1}.")
        return total / len(order)

    def validate(self) -> dict[str, Any]:
        """The objectives, and `loss` with every class counting equally."""
        val, size = self._task.val, min(64, max(2, len(self._task.val.labels)))
        features = self._trainer.frozen_output("val", self._cut, self.settings.scaler)
        batches = np.resize(np.arange(len(features)), (math.ceil(len(features) / size), size))
        outputs = [self._fitter.tail.predict_on_batch(features[chosen]) for chosen in batches]
        logits = np.concatenate(outputs)[: len(features)]
        if not np.isfinite(logits).all():
            raise FloatingPointError("The network's output stopped being a number.")
        scores = ClassScores.of(self._task.classes, val.labels, logits.argmax(axis=1))
        true_class = softmax(logits)[np.arange(len(logits)), val.labels].clip(1e-7)
        return {
            "balanced_accuracy": scores.balanced_accuracy.value,
            "accuracy": scores.accuracy.value,
            "macro_f1": scores.macro("f1"),
            "loss": float(np.mean(-np.log(true_class) * val.weights())),
        }

    def model(self) -> ModelFile:
        task = self._task
        card = {
            "task": "classifier",
            "classes": task.classes,
            "backbone": task.backbone,
            "scaler": self.settings.scaler,
            "last_map": self._trainer.trunk.last_map,
            "settings": asdict(task.setup) | asdict(self.settings),
        }
        return self._fitter.candidate.with_weights(self._fitter.tail.vector.numpy(), card)

    def checkpoint(self, epochs_done: int) -> bytes:
        file = io.BytesIO()
        np.savez(file, epochs_done, *(variable.numpy() for variable in self._fitter.variables))
        return file.getvalue()

    def restore(self, checkpoint: Path) -> int:
        """Gives the number of epochs done."""
        with np.load(checkpoint) as file:
            epochs_done, *values = file.values()
        for variable, value in zip(self._fitter.variables, values, strict=True):
            variable.assign(value)
        return int(epochs_done)
