"""The layers that train, arranged to trace and run quickly. They compute what Keras's would.

Their weights are one vector, so the optimiser is a few operations and not a few for each layer.
A 1×1 convolution is a matrix product, whose gradient a CPU finds sooner, and a frozen
BatchNorm is folded into the convolution before it.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from ..imaging.arrays import Array
from ..networks.blocks_on_cpu import stand_in
from ..networks.convnext import skip_rates

type Tensor = Any
type Fold = tuple[Array, Array]
"""A scale and an offset for each output channel."""
type Drop = Callable[[Tensor, Tensor, Sequence[int]], Tensor]
"""Dropout of a batch at a rate, with a draw for each cell of a shape that covers one image."""


def _folds(stack: Sequence[layers.Layer]) -> dict[layers.Layer, layers.Layer]:
    """Each convolution that only a BatchNorm reads, and that BatchNorm."""
    readers = Counter(id(source) for layer in stack for source in keras.tree.flatten(layer.input))
    norms = {id(n.input): n for n in stack if isinstance(n, layers.BatchNormalization)}
    return {
        layer: norms[id(layer.output)]
        for layer in stack
        if isinstance(layer, layers.Conv2D | layers.DepthwiseConv2D)
        and layer.activation is keras.activations.linear
        and id(layer.output) in norms
        and readers[id(layer.output)] == 1
    }


def _as_fold(norm: layers.Layer) -> Fold:
    gamma, beta, mean, variance = norm.get_weights()
    scale = gamma / np.sqrt(variance + norm.epsilon)
    return scale, beta - mean * scale


def _convolve(layer: layers.Layer, x: Tensor, weights: list[Tensor], fold: Fold | None) -> Tensor:
    kernel, bias = weights[0], weights[1] if layer.use_bias else None
    depthwise = isinstance(layer, layers.DepthwiseConv2D)
    if fold:
        kernel = kernel * (fold[0][:, None] if depthwise else fold[0])
        bias = fold[1] if bias is None else bias * fold[0] + fold[1]
    kernel, shape = ops.cast(kernel, x.dtype), layer.output.shape[1:]
    if not depthwise and layer.kernel_size == layer.strides == (1, 1):
        x = ops.matmul(ops.reshape(x, (-1, x.shape[-1])), ops.reshape(kernel, kernel.shape[2:]))
    else:
        convolve = ops.depthwise_conv if depthwise else ops.conv
        x = convolve(x, kernel, layer.strides, layer.padding, dilation_rate=layer.dilation_rate)
    if bias is not None:
        x = ops.add(x, ops.cast(bias, x.dtype))
    return ops.reshape(layer.activation(x), (-1, *shape))


def _interpreter(
    start: Tensor, stack: Sequence[layers.Layer], training: Sequence[layers.Layer], skipping: float
) -> Callable[[Tensor, Tensor, Tensor, Drop], Tensor]:
    """From the input, the vector of weights, the dropout layers' rates and a way to drop."""
    norms, skips = _folds(stack), skip_rates(stack, skipping)
    folds, folded = {layer: _as_fold(norm) for layer, norm in norms.items()}, set(norms.values())
    dropouts = [layer for layer in stack if isinstance(layer, layers.Dropout)]
    shapes = [weight.shape for layer in training for weight in layer.weights]
    ends = np.cumsum([math.prod(shape) for shape in shapes])[:-1].tolist()

    def run(x: Tensor, vector: Tensor, rates: Tensor, drop: Drop) -> Tensor:
        pieces = map(ops.reshape, ops.split(vector, ends), shapes, strict=True)
        own = {layer: [next(pieces) for _ in layer.weights] for layer in training}
        values = {id(start): x}
        for layer in stack:
            x = keras.tree.map_structure(lambda source: values[id(source)], layer.input)
            weights = own.get(layer) or [ops.convert_to_tensor(w) for w in layer.weights]
            if compute := stand_in(layer):
                x = compute(layer, weights, x)
            elif isinstance(layer, layers.Conv2D | layers.DepthwiseConv2D):
                x = _convolve(layer, x, weights, folds.get(layer))
            elif layer in dropouts:
                x = drop(x, rates[dropouts.index(layer)], x.shape[1:])
            elif layer in skips:
                x = layer([x[0], drop(x[1], skips[layer], (1, 1, 1))])
            elif layer in own:
                with keras.StatelessScope(list(zip(layer.weights, weights, strict=True))):
                    x = layer(x)
            elif layer not in folded:
                x = layer(x, training=False) if layer.weights else layer(x)
            values[id(layer.output)] = x
        return x

    return run


class Tail(keras.Model):  # type: ignore[misc]
    """`stack`, a network's layers after the tensor `start`, of which `training` learn.

    The layers keep their own weights. What a trial may vary without a new trace is a variable.
    """

    def __init__(
        self,
        start: Tensor,
        stack: Sequence[layers.Layer],
        training: Sequence[layers.Layer],
        log_priors: Array,
        stochastic_depth: float = 0,
    ) -> None:
        super().__init__()
        self._run = _interpreter(start, stack, training, stochastic_depth)
        self._log_priors = log_priors
        size = sum(layer.count_params() for layer in training)
        self.vector = self.add_weight((size,), "zeros", autocast=False)
        self.dropouts = self.add_weight((2,), "zeros", trainable=False, autocast=False)
        self.seeds = keras.random.SeedGenerator(0)
        self.built = True

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        def drop(x: Tensor, rate: Tensor, draws: Sequence[int]) -> Tensor:
            if not training:
                return x
            shape = (ops.shape(x)[0], *draws)
            kept = keras.random.uniform(shape, seed=self.seeds, dtype="float32") >= rate
            return x * ops.cast(ops.cast(kept, "float32") / (1 - rate), x.dtype)

        vector = ops.convert_to_tensor(self.vector)
        logits = ops.cast(self._run(x, vector, self.dropouts, drop), "float32")
        # Training explains the commoner classes by their priors, so the logits need not.
        return logits + self._log_priors if training else logits
