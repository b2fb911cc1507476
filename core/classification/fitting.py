"""A candidate compiled once, and reset for each trial that shares its shape."""

from collections.abc import Callable
from functools import cache
from typing import Any

import keras
import numpy as np

from ..imaging.arrays import Array
from ..networks.device import tensorflow_on_cpu
from ..networks.training import warm_cosine
from .network import Candidate
from .settings import LOSSES, WEIGHT_OPTIMISERS, Settings, Setup
from .tail import Tail


@cache
def _schedule() -> Array:
    rate = warm_cosine(1.0, 100)
    return np.array([float(rate(step)) for step in range(101)])


def _loss(name: str, smoothing: float) -> Callable[[Any, Any], Any]:
    if name == "cross-entropy":
        return keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=smoothing)
    on_probabilities = keras.losses.get(LOSSES[name])
    return lambda truth, logits: on_probabilities(truth, keras.ops.softmax(logits))


def _fuse(optimiser: Any, vector: Any) -> None:
    """Compiles the update alone into one pass. XLA would make a CPU's convolutions far slower."""
    import tensorflow as tf

    update = optimiser.update_step
    fused = tf.function(lambda slope, rate: update(slope, vector.value, rate), jit_compile=True)
    optimiser.update_step = lambda slope, _, rate: fused(slope, tf.convert_to_tensor(rate))


class Fitter:
    def __init__(
        self, candidate: Candidate, settings: Settings, setup: Setup, log_priors: Array
    ) -> None:
        self.candidate = candidate
        parts = candidate.cut.output, candidate.stack, candidate.training
        self.tail = Tail(*parts, log_priors, setup.stochastic_depth)
        kind, options = WEIGHT_OPTIMISERS[settings.weight_optimiser]
        self._optimiser = optimiser = getattr(keras.optimizers, kind)(**options)
        self._default_rate = float(optimiser.learning_rate)
        if settings.weight_decay:
            # As one of the optimiser's own variables, it can change with no new trace.
            optimiser.weight_decay = optimiser.add_variable((), name="weight_decay")
        self.tail.compile(optimiser, _loss(settings.loss, setup.label_smoothing))
        optimiser.build(self.tail.trainable_variables)
        if tensorflow_on_cpu():
            _fuse(optimiser, self.tail.vector)
        # Each starts filled with one number.
        self._fresh = [variable.numpy().flat[0] for variable in optimiser.variables]

    @property
    def variables(self) -> list[Any]:
        """All that a checkpoint needs."""
        return [self.tail.vector, self.tail.seeds.state, *self._optimiser.variables]

    def reset(self, settings: Settings, rng: np.random.Generator) -> None:
        self._settings = settings
        self.tail.vector.assign(self.candidate.initial_weights(rng))
        self.tail.dropouts.assign([settings.feature_dropout, settings.dropout])
        self.tail.seeds.state.assign([int(rng.integers(2**31)), 0])
        for variable, value in zip(self._optimiser.variables, self._fresh, strict=True):
            variable.assign(np.full(variable.shape, value))
        if settings.weight_decay:
            self._optimiser.weight_decay.assign(settings.weight_decay)
        self._optimiser.learning_rate = settings.learning_rate or self._default_rate

    def step(self, share: float, inputs: Array, truth: Array, weights: Array) -> float:
        """One update, `share` of the way through the training. Gives the batch's loss."""
        if self._settings.learning_rate and not self._settings.constant_rate:
            factor = np.interp(100 * share, np.arange(101), _schedule())
            self._optimiser.learning_rate = self._settings.learning_rate * float(factor)
        return float(self.tail.train_on_batch(inputs, truth, weights))
