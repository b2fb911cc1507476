"""The training loop for networks whose batches NumPy makes, on any Keras backend."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np

from ..errors import UserError
from ..imaging.arrays import Array
from ..parallel import in_parallel
from ..progress import Progress
from .device import cpu_has, gpu_has_bfloat16, tensorflow_on_cpu


def prepare(seed: int) -> None:
    """Seeds Keras, and picks 16-bit floats where the device has matrix units for them."""
    keras.utils.set_random_seed(seed)
    fast = gpu_has_bfloat16() or (tensorflow_on_cpu() and cpu_has("AVX512_SPR"))
    keras.config.set_dtype_policy("mixed_bfloat16" if fast else "float32")


def warm_cosine(peak: float, steps: int) -> Any:
    """A learning rate that rises over the first 4% of steps and then falls to near zero."""
    warm = max(1, steps // 25)
    schedule = keras.optimizers.schedules.CosineDecay
    return schedule(peak / 50, max(1, steps - warm), 0.01, warmup_target=peak, warmup_steps=warm)


def made_ahead[Batch](
    make: Callable[[Array, np.random.Generator], Batch], order: Array, rng: np.random.Generator
) -> Iterator[Batch]:
    """A batch for each row of `order`, made on other threads so that a GPU does not wait.

    Each has a generator of its own, so none depends on how the threads take turns.
    """
    return in_parallel(lambda job: make(*job), zip(order, rng.spawn(len(order)), strict=True))


def train_epochs(
    network: keras.Model,
    batches: Callable[[int], Iterable[tuple[Any, Any]]],
    epochs: range,
    steps: int,
    checkpoints: Path,
    progress: Progress,
) -> Iterator[tuple[int, float]]:
    """Yields each epoch's number and mean loss. `batches(epoch)` gives `steps` batches.

    Starts from the checkpoint before `epochs.start`, which is kept until the caller has asked
    for the epoch after it, and so has had time to record that one.
    """

    def checkpoint(epoch: int) -> Path:
        return checkpoints / f"epoch-{epoch}.weights.h5"

    network.optimizer.build(network.trainable_variables)
    if epochs and epochs.start:
        network.load_weights(checkpoint(epochs.start - 1))
    for epoch in epochs:
        losses = []
        for step, (inputs, targets) in enumerate(batches(epoch)):
            progress((epoch + step / steps) / epochs.stop, f"Epoch {epoch + 1} of {epochs.stop}")
            losses.append(float(network.train_on_batch(inputs, targets)))
            if not np.isfinite(losses[-1]):
                raise UserError(f"The loss stopped being a number in epoch {epoch + 1}.")
        network.save_weights(checkpoint(epoch))
        yield epoch, float(np.mean(losses))
        checkpoint(epoch - 1).unlink(missing_ok=True)
    checkpoint(epochs.stop - 1).unlink(missing_ok=True)
