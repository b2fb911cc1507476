"""A model file's layer graph as an OpenVINO model.

Building it directly spares a first mask the seconds that importing TensorFlow and converting
would take, and lets one file serve both inference and further training.
"""

import sys
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np

from ..imaging.arrays import Array
from .model_file import ModelFile, sources_of

# OpenVINO imports its converter if it can, and the converter reports that import to Intel.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino
import openvino.opset13 as ops

type Node = Any
type Config = dict[str, Any]
type Ranges = dict[str, tuple[float, float]]

ACTIVATIONS: dict[str, Callable[[Node], Node]] = {
    "linear": lambda x: x,
    "relu": ops.relu,
    "sigmoid": ops.sigmoid,
    "gelu": lambda x: ops.gelu(x, "erf"),
    "hard_silu": ops.hswish,
    "hard_swish": ops.hswish,
    "tanh": ops.tanh,
    "softmax": lambda x: ops.softmax(x, 1),
}


def _shape(x: Node) -> Any:
    return (x if isinstance(x, openvino.Output) else x.output(0)).get_partial_shape()


def _rank(x: Node) -> int:
    return len(_shape(x))


def _channels_first(x: Node) -> Node:
    return ops.transpose(x, [0, 3, 1, 2]) if _rank(x) == 4 else x


def _channels_last(x: Node) -> Node:
    return ops.transpose(x, [0, 2, 3, 1]) if _rank(x) == 4 else x


def _per_channel(values: Any, like: Node) -> Array:
    return np.asarray(values, np.float32).reshape(1, -1, *[1] * (_rank(like) - 2))


def _affine(x: Node, scale: Any, offset: Any) -> Node:
    return ops.add(ops.multiply(x, _per_channel(scale, x)), _per_channel(offset, x))


def _finish(x: Node, config: Config, weights: list[Array]) -> Node:
    if config["use_bias"]:
        x = ops.add(x, _per_channel(weights[1], x))
    return ACTIVATIONS[config["activation"]](x)


def _padding(config: Config) -> str:
    return "same_upper" if config["padding"] == "same" else "valid"


def _in_eight_bits(kernel: Array, step: Array | None) -> Node:
    """Rounded here, since OpenVINO takes a second to. A kernel with a `step` keeps its levels."""
    if step is None:
        step = np.abs(kernel).max(axis=(1, 2, 3)) / 127 + np.float32(1e-12)
    step = step.reshape(-1, 1, 1, 1)
    levels = ops.constant(np.round(kernel / step).astype(np.int8))
    return ops.multiply(ops.convert(levels, np.float32), step)


def _convolution(x: list[Node], config: Config, weights: list[Array]) -> Node:
    if "depth_multiplier" in config:
        convolve, kernel = ops.group_convolution, weights[0].transpose(2, 3, 0, 1)[:, :, None]
    else:
        convolve, kernel = ops.convolution, weights[0].transpose(3, 2, 0, 1)
    geometry = config["strides"], [0, 0], [0, 0], config["dilation_rate"], _padding(config)
    source, kernel = x[0], np.ascontiguousarray(kernel)
    if config["input_range"]:
        low, high = config["input_range"]
        # Most activations are near zero, so unless that is a level their errors add up.
        step = (high - low) / 255
        span = ((round(low / step) + np.array([0, 255])) * step).astype(np.float32)
        source = ops.fake_quantize(source, *span, *span, 256)
        kernel = _in_eight_bits(kernel, config["step"])
    return _finish(convolve(source, kernel, *geometry), config, weights)


def _separable(x: list[Node], config: Config, weights: list[Array]) -> Node:
    apart = _convolution(x, config | {"use_bias": False, "activation": "linear"}, weights[:1])
    kernel = np.ascontiguousarray(weights[1].transpose(3, 2, 0, 1))
    return _finish(
        ops.convolution(apart, kernel, [1, 1], [0, 0], [0, 0], [1, 1]), config, weights[1:]
    )


def _transposed(x: list[Node], config: Config, weights: list[Array]) -> Node:
    """Where the stride is the kernel's width, so that each pixel unfolds into its own square."""
    side, _, _, channels = weights[0].shape
    kernel = weights[0].reshape(-1, channels, 1, 1)
    stacked = ops.convolution(x[0], kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    return _finish(ops.depth_to_space(stacked, "blocks_first", side), config, weights)


def _attention(x: list[Node], config: Config, weights: list[Array]) -> Node:
    heads, depth = config["heads"], _shape(x[0])[1].get_length() // 3
    query, key, value = (
        ops.transpose(ops.reshape(part, [0, 0, heads, depth // heads], True), [0, 2, 1, 3])
        for part in ops.split(_channels_last(x[0]), 3, 3).outputs()
    )
    mixed = ops.transpose(ops.scaled_dot_product_attention(query, key, value), [0, 2, 1, 3])
    return _channels_first(ops.reshape(mixed, [0, 0, 1, depth], True))


def _reshape(x: Node, shape: Iterable[int]) -> Node:
    return _channels_first(ops.reshape(_channels_last(x), [0, *shape], True))


def _lstm(x: list[Node], config: Config, weights: list[Array]) -> Node:
    """Its last state, unrolled."""
    inputs = ops.add(ops.matmul(x[0], weights[0], False, False), weights[2])
    state = cell = None
    for step in ops.split(inputs, 1, _shape(x[0])[1].get_length()).outputs():
        gates = ops.squeeze(step, 1)
        if state is not None:
            gates = ops.add(gates, ops.matmul(state, weights[1], False, False))
        enter, forget, candidate, leave = ops.split(gates, 1, 4).outputs()
        new = ops.multiply(ops.sigmoid(enter), ops.tanh(candidate))
        cell = new if cell is None else ops.add(new, ops.multiply(ops.sigmoid(forget), cell))
        state = ops.multiply(ops.sigmoid(leave), ops.tanh(cell))
    return state


def _batch_norm(x: list[Node], config: Config, weights: list[Array]) -> Node:
    gamma, beta, mean, variance = weights
    scale = gamma / np.sqrt(variance + config["epsilon"])
    return _affine(x[0], scale, beta - mean * scale)


def _layer_norm(x: list[Node], config: Config, weights: list[Array]) -> Node:
    return _affine(ops.mvn(x[0], [1], True, config["epsilon"], "inside_sqrt"), *weights)


def _relu(x: list[Node], config: Config, weights: list[Array]) -> Node:
    return ops.clamp(x[0], 0, config["max_value"]) if config["max_value"] else ops.relu(x[0])


def _pad(x: Node, margins: Any) -> Node:
    """A negative margin crops."""
    (top, bottom), (left, right) = np.asarray(margins).tolist()
    return ops.pad(x, [0, 0, top, left], [0, 0, bottom, right], "constant", np.float32(0))


def _max_pool(x: list[Node], config: Config, weights: list[Array]) -> Node:
    geometry = config["strides"], [1, 1], [0, 0], [0, 0], config["pool_size"]
    return ops.max_pool(x[0], *geometry, auto_pad=_padding(config)).output(0)


def _average_pool(x: list[Node], config: Config, weights: list[Array]) -> Node:
    geometry = config["strides"], [0, 0], [0, 0], config["pool_size"], True
    return ops.avg_pool(x[0], *geometry, auto_pad=_padding(config))


def _upsample(x: list[Node], config: Config, weights: list[Array]) -> Node:
    mode = {"bilinear": "linear_onnx", "nearest": "nearest"}[config["interpolation"]]
    # OpenVINO works across channels, so a batch of lone channels is quicker as one image.
    lone = _shape(x[0])[1] == 1
    small = ops.reshape(x[0], [1, -1, 0, 0], True) if lone else x[0]
    scales = np.array(config["size"], np.float32)
    large = ops.interpolate(small, scales, mode, "scales", axes=[2, 3])
    return ops.reshape(large, [-1, 1, 0, 0], True) if lone else large


# Tensors are channels-first between the graph's two ends.
LAYERS: dict[str, Callable[[list[Node], Config, list[Array]], Node]] = {
    "Activation": lambda x, c, w: ACTIVATIONS[c["activation"]](x[0]),
    "Add": lambda x, c, w: reduce(ops.add, x),
    "AveragePooling2D": _average_pool,
    "BatchNormalization": _batch_norm,
    "Concatenate": lambda x, c, w: ops.concat(x, 1),
    "Conv2D": _convolution,
    "Conv2DTranspose": _transposed,
    "Cropping2D": lambda x, c, w: _pad(x[0], -np.array(c["cropping"])),
    "Dense": lambda x, c, w: _finish(ops.matmul(x[0], w[0], False, False), c, w),
    "DepthwiseConv2D": _convolution,
    "Dropout": lambda x, c, w: x[0],
    "Flatten": lambda x, c, w: _reshape(x[0], [-1]),
    "GlobalAttention": _attention,
    "GlobalAveragePooling2D": lambda x, c, w: ops.reduce_mean(x[0], [2, 3], c["keepdims"]),
    "LayerNormalization": _layer_norm,
    "LSTM": _lstm,
    "MaxPooling2D": _max_pool,
    "Multiply": lambda x, c, w: reduce(ops.multiply, x),
    "Positions": lambda x, c, w: ops.add(x[0], w[0].transpose(2, 0, 1).copy()),
    "ReLU": _relu,
    "Rescaling": lambda x, c, w: _affine(x[0], c["scale"], c["offset"]),
    "Reshape": lambda x, c, w: _reshape(x[0], c["target_shape"]),
    "SeparableConv2D": _separable,
    "UpSampling2D": _upsample,
    "ZeroPadding2D": lambda x, c, w: _pad(x[0], c["padding"]),
}


def _supported(kind: str, config: Config) -> bool:
    if kind == "Conv2DTranspose" and config["kernel_size"] != config["strides"]:
        return False
    return kind in (*LAYERS, "InputLayer") and config.get("activation", "linear") in ACTIVATIONS


def supports(model: ModelFile) -> bool:
    return all(_supported(layer["class_name"], layer["config"]) for layer in model.layers)


def _graph(model: ModelFile, ranges: Ranges, batch: int = -1) -> tuple[list[Node], dict[str, Node]]:
    """The inputs, and every layer's output. Convolutions in `ranges` work in 8 bits."""
    nodes: dict[str, Node] = {}
    inputs: dict[str, Node] = {}
    for layer in model.layers:
        name = layer["name"]
        config = layer["config"] | {"input_range": ranges.get(name), "step": model.steps.get(name)}
        if layer["class_name"] == "InputLayer":
            node = inputs[name] = ops.parameter([batch, *config["batch_shape"][1:]], np.float32)
            nodes[name] = _channels_first(node)
        else:
            sources = [nodes[source] for source in sources_of(layer)]
            nodes[name] = LAYERS[layer["class_name"]](sources, config, model.weights.get(name, []))
    return [inputs[name] for name in model.inputs], nodes


def _compile(outputs: list[Node], inputs: list[Node], exact: bool, at_once: int = 1) -> Any:
    options = {"ENABLE_CPU_PINNING": False, "NUM_STREAMS": at_once}
    precision = {"INFERENCE_PRECISION_HINT": "f32"} if exact else {}
    return openvino.Core().compile_model(
        openvino.Model(outputs, inputs), "CPU", options | precision
    )


def _set_up_bindings() -> None:
    """They build tables on first use, and two threads that do so at once freeze the process."""
    source = ops.parameter([1], np.float32)
    _compile([ops.relu(source)], [source], exact=True)(np.zeros(1, np.float32), share_inputs=True)


_set_up_bindings()


def input_ranges(model: ModelFile, samples: Iterable[Array]) -> Ranges:
    """What each convolution is given. Under a card's `input_ranges`, these allow 8 bits."""
    inputs, nodes = _graph(model, {})
    # Pixels and logits would lose too much.
    inner = [layer for layer in model.layers if layer["class_name"] == "Conv2D"][1:-1]
    ends = [
        end(nodes[sources_of(layer)[0]], [0, 1, 2, 3])
        for layer in inner
        for end in (ops.reduce_min, ops.reduce_max)
    ]
    measure = _compile(ends, inputs, exact=True)
    found = np.array([measure(one[None]).to_tuple() for one in samples]).reshape(-1, len(inner), 2)
    lows, highs = found[..., 0].min(axis=0).tolist(), found[..., 1].max(axis=0).tolist()
    spans = zip(inner, lows, highs, strict=True)
    return {layer["name"]: (low, high) for layer, low, high in spans if low < high}


def compile_graph(
    model: ModelFile, layers: Iterable[str], exact: bool, at_once: int, batch: int
) -> Any:
    """Takes what the Keras model does, and gives those layers' outputs as it would.

    Unless `exact`, may compute in 8 or 16 bits. `at_once` calls share out the cores, and give the
    same answers: each is slower, and together they are faster. `batch` is -1, or the size of every
    batch, which saves time.
    """
    inputs, nodes = _graph(model, {} if exact else model.card.get("input_ranges", {}), batch)
    return _compile([_channels_last(nodes[name]) for name in layers], inputs, exact, at_once)
