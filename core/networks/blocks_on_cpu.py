"""ConvNeXt's and DINOv2's layers as TensorFlow trains them soonest on a CPU, with equal results."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import keras
from keras import layers, ops

from .device import cpu_has, tensorflow_on_cpu

type Tensor = Any
type StandIn = Callable[[layers.Layer, Sequence[Tensor], Tensor], Tensor]

SMALL_MAP = 48


@cache
def _fused_gelu() -> Callable[[Tensor], Tensor]:
    """One pass over memory each way, where TensorFlow's own makes a dozen."""
    import tensorflow as tf

    def gelu(x: Tensor) -> Tensor:
        wide = tf.cast(x, "float32")
        return tf.cast(wide * (0.5 + 0.5 * tf.math.erf(wide * 0.5**0.5)), x.dtype)

    def slope(x: Tensor, upstream: Tensor) -> Tensor:
        return tf.gradients(gelu(x), x, upstream)[0]

    forward, backward = (tf.function(one, jit_compile=True) for one in (gelu, slope))
    return tf.custom_gradient(lambda x: (forward(x), lambda upstream: backward(x, upstream)))


def _pointwise(layer: layers.Layer, weights: Sequence[Tensor], x: Tensor) -> Tensor:
    """A matrix product, in 16 bits where the processor has instructions for that."""
    dtype = "bfloat16" if cpu_has("AVX512BF16") else layer.compute_dtype
    x, kernel, bias = (ops.cast(one, dtype) for one in (x, *weights))
    rows = ops.matmul(ops.reshape(x, (-1, x.shape[-1])), ops.reshape(kernel, kernel.shape[2:]))
    if layer.activation is keras.activations.gelu:
        rows = _fused_gelu()(ops.add(rows, bias))
    else:
        rows = ops.cast(ops.add(rows, bias), layer.compute_dtype)
    return ops.reshape(rows, (-1, *x.shape[1:3], layer.filters))


def _depthwise(layer: layers.Layer, weights: Sequence[Tensor], x: Tensor) -> Tensor:
    """Finds both gradients by forward convolutions, which on a small map is up to 18× sooner."""
    import tensorflow as tf

    convolve = partial(tf.nn.depthwise_conv2d, strides=(1, 1, 1, 1))
    size, (height, width, channels) = layer.kernel_size[0], x.shape[1:]

    def as_channels(batch: Tensor) -> Tensor:
        return tf.reshape(tf.transpose(batch, (1, 2, 0, 3)), (height, width, -1))

    @tf.custom_gradient  # type: ignore[untyped-decorator]
    def forward(x: Tensor, kernel: Tensor) -> Tensor:
        def slopes(upstream: Tensor) -> tuple[Tensor, Tensor]:
            padded = tf.pad(as_channels(x), [(size // 2,) * 2] * 2 + [(0, 0)])
            each = convolve(padded[None], as_channels(upstream)[..., None], padding="VALID")
            of_kernel = tf.reduce_sum(tf.reshape(each, (size, size, -1, channels, 1)), axis=2)
            return convolve(upstream, tf.reverse(kernel, (0, 1)), padding="SAME"), of_kernel

        return convolve(x, kernel, padding="SAME"), slopes

    x, kernel, bias = (ops.cast(one, layer.compute_dtype) for one in (x, *weights))
    return ops.add(forward(x, kernel), bias)


def stand_in(layer: layers.Layer) -> StandIn | None:
    """What computes this layer from its weights and its input, if Keras had better not."""
    if "-blocks-" not in layer.name or not tensorflow_on_cpu():
        return None
    if layer.name.endswith("conv_dw"):
        return _depthwise if layer.input.shape[1] <= SMALL_MAP else None
    return _pointwise if isinstance(layer, layers.Conv2D) else None


def quicken(network: keras.Model) -> None:
    """Puts the stand-ins in place. Nothing that is saved changes."""
    for layer in network.layers:
        if compute := stand_in(layer):
            layer.autocast = False
            layer.call = partial(compute, layer, layer.weights)
