"""What a recipe is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..imaging.arrays import Array
from ..networks.model_file import ModelFile
from ..progress import Progress
from ..workspace.files import write_atomically
from .settings import Settings
from .training import Task, Trainer, Training

CHECKPOINT = "checkpoint.npz"


@dataclass(frozen=True)
class Job:
    task: Task
    settings: Settings
    folder: Path
    progress: Progress
    record: Callable[[int, dict[str, Any]], None]
    """Takes an epoch's number and figures."""
    trials: int = 110
    """For a recipe that searches. The default is ten members for ten iterations."""
    families: Array | None = None
    """Asks for a recipe's sweeps: a number for each training and then validation image, equal
    where they must stay together."""
    start: ModelFile | None = None
    """The classifier whose backbone it goes on from, in place of ImageNet's."""

    def stage(self, start: float, end: float) -> Progress:
        return lambda share, stage: self.progress(start + share * (end - start), stage)

    def fit(self, trainer: Trainer, settings: Settings, progress: Progress) -> Training:
        """All its epochs, from the last checkpoint if there is one."""
        training, checkpoint = trainer.start(settings, [self.task.seed]), self.folder / CHECKPOINT
        done = training.restore(checkpoint) if checkpoint.exists() else 0
        for epoch in range(done, settings.epochs):
            loss = training.epoch(epoch, progress)
            score = training.validate()["balanced_accuracy"]
            self.record(epoch, {"epoch": epoch + 1, "loss": loss, "score": score})
            write_atomically(checkpoint, training.checkpoint(epoch + 1))
        return training


@dataclass(frozen=True)
class Outcome:
    model: ModelFile
    rivals: Callable[[Array], dict[str, Array]] | None = None
    """From prepared images to the class that each part or baseline of the system predicts."""
    findings: dict[str, Any] = field(default_factory=dict)
