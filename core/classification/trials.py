"""One trial of a search, as it runs on this machine or on a cluster's."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import psutil

from ..networks.model_file import ModelFile
from ..progress import Progress, silent
from ..search.pruning import Curve, hopeless
from ..search.study import Result
from .settings import Settings

if TYPE_CHECKING:
    from .training import Task, Trainer, Training

type Trial = dict[str, Any]
"""`trial` from 1, `settings`, `seconds`, `ended`, `memory` in MB, and an `error` or else the
validation figures, `score`, `curve` (epoch, training loss, score) and `pruned`."""

OUT_OF_MEMORY = "It ran out of memory."
MOST_VALIDATIONS = 10


def finished(trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if "error" not in trial and not trial["pruned"]]


def rank(trial: Trial) -> tuple[float, float]:
    """By score, then by loss: on a small validation part, ties are common."""
    return trial["score"], -trial["loss"]


def winner(trials: Sequence[Trial]) -> Trial | None:
    return max(finished(trials), key=rank, default=None)


def result_of(trial: Trial) -> Result:
    return Result(trial.get("score"), trial.get("pruned", False))


@dataclass(frozen=True)
class Order:
    number: int
    settings: dict[str, Any]
    seed: int
    objective: str
    rivals: Sequence[Curve]
    """What it must keep up with, not to be pruned."""
    to_beat: tuple[float, float] | None
    """The rank above which its model is wanted."""

    def failed(self, reason: str) -> Trial:
        empty = {"seconds": 0, "memory": None}
        return {"trial": self.number, "settings": self.settings, "error": reason, **empty}


type Finished = tuple[Trial, ModelFile | None]


def _learn(training: Training, order: Order, progress: Progress) -> Trial:
    epochs, curve = training.settings.epochs, []
    checks = {round(epochs * n / MOST_VALIDATIONS) for n in range(1, MOST_VALIDATIONS + 1)}
    for epoch in range(1, epochs + 1):
        loss = training.epoch(epoch - 1, progress)
        if epoch in checks:
            figures = training.validate()
            curve.append([epoch, loss, figures[order.objective]])
            if pruned := hopeless([point[2] for point in curve], epoch / epochs, order.rivals):
                break
    return figures | {"score": figures[order.objective], "curve": curve, "pruned": pruned}


def _out_of_memory(error: Exception) -> bool:
    """As Python, TensorFlow, JAX and OpenVINO each say it."""
    signs = "MemoryError", "ResourceExhausted", "RESOURCE_EXHAUSTED", "Failed to allocate"
    return any(sign in f"{type(error).__name__} {error}" for sign in signs)


def run_trial(trainer: Trainer, order: Order, progress: Progress = silent) -> Finished:
    start, model = time.monotonic(), None
    trial: Trial = {"trial": order.number, "settings": order.settings}
    try:
        training = trainer.start(Settings(**order.settings), [order.seed, order.number])
        trial |= _learn(training, order, progress)
        if not trial["pruned"] and (order.to_beat is None or rank(trial) > order.to_beat):
            model = training.model()
    except Exception as error:
        if not (isinstance(error, FloatingPointError) or _out_of_memory(error)):
            raise
        trial = order.failed(OUT_OF_MEMORY if _out_of_memory(error) else str(error))
    memory = round(psutil.Process().memory_info().rss / 1e6)
    return trial | {"seconds": time.monotonic() - start, "memory": memory}, model


class Runner(Protocol):
    width: int
    """How many trials it can train at once."""

    def __call__(self, orders: Sequence[Order], progress: Progress) -> Iterator[Finished]:
        """As each ends."""


class OneDevice:
    width = 1

    def __init__(self, task: Task, folder: Path) -> None:
        from .training import Trainer  # imports Keras, which the app does without

        self._trainer = Trainer(task, folder)

    def __call__(self, orders: Sequence[Order], progress: Progress) -> Iterator[Finished]:
        return (run_trial(self._trainer, order, progress) for order in orders)


type MakeRunner = Callable[[Task, Path], Runner]
