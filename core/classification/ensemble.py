"""DSC-EDLMGWO's three members. Each learns from features and gives a stack of layers."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from keras import layers, ops
from optuna.distributions import CategoricalDistribution, FloatDistribution

from ..imaging.arrays import Array
from ..search.space import Space
from .heads import CROSS_ENTROPY, Stack, compiled, fit, fixed_dense, output_of

MEMBERS = {"LSTM": "logits", "ELM": "scores", "SSDA": "logits"}
SPARSITY = 0.05
SPACE = Space(
    {
        "lstm_units": CategoricalDistribution([32, 64, 128, 256]),
        "lstm_dropout": FloatDistribution(0, 0.5, step=0.1),
        "lstm_rate": FloatDistribution(1e-4, 1e-2, log=True),
        "elm_units": CategoricalDistribution([256, 512, 1024, 2048]),
        "elm_c": FloatDistribution(1e-2, 1e3, log=True),
        "ssda_units": CategoricalDistribution([128, 256, 512]),
        "ssda_masked": FloatDistribution(0.1, 0.5, step=0.1),
        "ssda_sparsity": FloatDistribution(1e-4, 1e-1, log=True),
        "ssda_rate": FloatDistribution(1e-4, 1e-2, log=True),
    }
)


def elm_weights(hidden: Array, truth: Array, c: float) -> Array:
    """Ridge regression, by whichever of its two forms has the smaller matrix."""
    samples, units = hidden.shape
    if units > samples:
        return hidden.T @ np.linalg.solve(hidden @ hidden.T + np.eye(samples) / c, truth)
    return np.linalg.solve(hidden.T @ hidden + np.eye(units) / c, hidden.T @ truth)


class Members:
    def __init__(self, features: Array, labels: Array, classes: int, seed: int) -> None:
        self._features, self._labels, self._classes, self._seed = features, labels, classes, seed

    def _fitted(self, stack: Stack, rate: float, epochs: int) -> Stack:
        network = compiled(stack, self._features.shape[1], CROSS_ENTROPY, rate)
        fit(network, self._features, self._labels, epochs)
        return stack

    def _lstm(self, units: int, dropout: float, rate: float, epochs: int) -> Stack:
        stack = [
            layers.Reshape((32, self._features.shape[1] // 32), name="lstm_steps"),
            layers.LSTM(units, name="lstm"),
            layers.Dropout(dropout, name="lstm_dropout"),
            layers.Dense(self._classes, name="lstm_logits"),
        ]
        return self._fitted(stack, rate, epochs)

    def _elm(self, units: int, c: float) -> Stack:
        rng, width = np.random.default_rng(self._seed), self._features.shape[1]
        kernel, bias = rng.normal(0, width**-0.5, (width, units)), rng.uniform(-1, 1, units)
        first = fixed_dense(kernel, bias, "elm_hidden", "sigmoid")
        hidden = output_of([first], self._features).astype(float)
        solved = elm_weights(hidden, np.eye(self._classes)[self._labels], c)
        return [first, fixed_dense(solved, np.zeros(self._classes), "elm_scores")]

    def _ssda(self, units: int, masked: float, sparsity: float, rate: float, epochs: int) -> Stack:
        clean, stack = self._features, []
        for size in units, units // 2:
            source = keras.Input(clean.shape[1:])
            encoder = layers.Dense(size, "sigmoid", name=f"ssda_encoder{size}")
            code = encoder(layers.Dropout(masked)(source))
            rebuilt = layers.Dense(clean.shape[1])(code)
            both = keras.Model(source, layers.Concatenate()([code, rebuilt]))

            def loss(truth: Any, output: Any, size: int = size) -> Any:
                active = ops.clip(ops.mean(output[:, :size], axis=0), 1e-6, 1 - 1e-6)
                divergence = SPARSITY * ops.log(SPARSITY / active)
                divergence += (1 - SPARSITY) * ops.log((1 - SPARSITY) / (1 - active))
                return ops.mean((output[:, size:] - truth) ** 2) + sparsity * ops.sum(divergence)

            fit(compiled([both], clean.shape[1], loss, rate), clean, clean, min(10, epochs))
            clean = output_of([encoder], clean)
            stack.append(encoder)
        return self._fitted([*stack, layers.Dense(self._classes, name="ssda_logits")], rate, epochs)

    def train(self, settings: Mapping[str, Any], epochs: int) -> list[Stack]:
        """In the order of `MEMBERS`."""
        keras.utils.set_random_seed(self._seed)

        def own(member: str) -> dict[str, Any]:
            pairs = ((name.partition("_"), value) for name, value in settings.items())
            return {name: value for (owner, _, name), value in pairs if owner == member}

        return [
            self._lstm(**own("lstm"), epochs=epochs),
            self._elm(**own("elm")),
            self._ssda(**own("ssda"), epochs=epochs),
        ]
