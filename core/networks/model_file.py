"""A model as one safetensors file: weights, Keras's layer graph and a card. Nothing in it runs."""

import copy
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from ..errors import UserError
from ..imaging.arrays import Array

FORMAT = 3
SUFFIX = ".lesionlab"
KNOWN_LAYERS = {
    *("Activation", "Add", "AveragePooling2D", "BatchNormalization", "Concatenate", "Conv2D"),
    *("Conv2DTranspose", "Cropping2D", "Dense", "DepthwiseConv2D", "Dropout", "Flatten", "LSTM"),
    *("GlobalAveragePooling2D", "InputLayer", "LayerNormalization", "MaxPooling2D", "Multiply"),
    *("Permute", "ReLU", "Rescaling", "Reshape", "SeparableConv2D", "UpSampling2D"),
    *("ZeroPadding2D", "Positions", "WindowAttention", "GlobalAttention"),
}


def sources_of(layer: dict[str, Any]) -> list[str]:
    """The names of the layers that feed one of a graph's."""
    argument = layer["inbound_nodes"][0]["args"][0]
    tensors = argument if isinstance(argument, list) else [argument]
    return [tensor["config"]["keras_history"][0] for tensor in tensors]


def _packed(kernel: Array, step: Array) -> Array:
    coder = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    levels = np.round(kernel / step).astype(np.int8).tobytes()
    return np.frombuffer(coder.compress(levels) + coder.flush(), np.uint8)


def _unpacked(data: Array, step: Array) -> Array:
    # No code is shorter than a bit, so a file cannot ask for more memory than that allows.
    levels = (decoder := zlib.decompressobj()).decompress(data.tobytes(), 8 * len(data))
    if not decoder.eof:
        raise ValueError("cut short, or too long")
    return np.frombuffer(levels, np.int8).reshape(1, 1, -1, len(step)) * step


@dataclass(frozen=True)
class ModelFile:
    card: dict[str, Any]
    """JSON facts: `task`, and whatever that task needs to prepare input and read output."""
    graph: dict[str, Any]
    weights: dict[str, list[Array]]
    """By layer name, in Keras's order."""
    seen: dict[str, Array] = field(default_factory=dict)
    """What identifies the images that it was trained or tuned on."""
    tables: dict[str, Array] = field(default_factory=dict)
    """Arrays that belong with the card."""
    steps: dict[str, Array] = field(default_factory=dict)
    """By layer, for 1×1 kernels that are small multiples of a step for each output channel."""

    @classmethod
    def of(cls, network: Any, card: dict[str, Any], seen: dict[str, Array] | None = None) -> Self:
        """From a flat functional Keras model."""
        graph = json.loads(network.to_json())
        graph.pop("compile_config", None)
        for layer in graph["config"]["layers"]:
            if layer["class_name"] != "InputLayer":
                layer["config"].pop("dtype")  # precision is the choice of whoever loads it
        weights = {layer.name: layer.get_weights() for layer in network.layers if layer.weights}
        return cls(card, graph, weights, seen or {})

    @property
    def layers(self) -> list[dict[str, Any]]:
        return list(self.graph["config"]["layers"])

    def _ends(self, kind: str) -> list[str]:
        ends = self.graph["config"][kind]
        return [ends[0]] if isinstance(ends[0], str) else [end[0] for end in ends]

    @property
    def inputs(self) -> list[str]:
        return self._ends("input_layers")

    @property
    def output(self) -> str:
        return self._ends("output_layers")[0]

    @property
    def input_side(self) -> int:
        return int(self.layers[0]["config"]["batch_shape"][1])

    @property
    def is_transformer(self) -> bool:
        return any(layer["class_name"] == "GlobalAttention" for layer in self.layers)

    def check_layers(self) -> None:
        """Keras has layers that run code or open other files, so only the known ones pass."""
        if self.graph["class_name"] != "Functional" or "compile_config" in self.graph:
            raise UserError("The model is not a plain graph of layers, so it could run code.")
        for layer in self.layers:
            kind, config = layer["class_name"], layer["config"]
            functions = (value for key, value in config.items() if key.endswith("activation"))
            if kind not in KNOWN_LAYERS or not all(
                isinstance(function, str) for function in functions
            ):
                raise UserError(f"The model has a {kind} layer, which could run code.")

    def to_keras(self) -> Any:
        import keras

        from . import dinov2, swin  # noqa: F401  (registers the only layers that are not Keras's own)

        self.check_layers()
        network = keras.saving.deserialize_keras_object(copy.deepcopy(self.graph), safe_mode=True)
        for name, values in self.weights.items():
            network.get_layer(name).set_weights(values)
        return network

    def to_bytes(self, compact: bool = False) -> bytes:
        """`compact` stores large kernels in 8 bits, with a scale for each output channel."""
        tensors = {f"seen/{name}": value for name, value in self.seen.items()}
        tensors |= {f"table/{name}": value for name, value in self.tables.items()}
        for layer, values in self.weights.items():
            for index, value in enumerate(values):
                if layer in self.steps and index == 0:
                    step = tensors[f"step/{layer}"] = self.steps[layer]
                    value = _packed(value, step)
                elif compact and value.size > 10_000:
                    peak = np.abs(value).reshape(-1, value.shape[-1]).max(axis=0)
                    scale = tensors[f"scale/{layer}/{index}"] = np.maximum(peak, 1e-12) / 127
                    value = np.round(value / scale).astype(np.int8)
                tensors[f"weight/{layer}/{index}"] = value
        header = {"format": FORMAT, "card": self.card, "graph": self.graph}
        packed = {name: np.ascontiguousarray(value) for name, value in tensors.items()}
        return safetensors.numpy.save(packed, {"lesionlab": json.dumps(header)})

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with safe_open(path, "numpy") as file:
                header = json.loads((file.metadata() or {})["lesionlab"])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except OSError as error:
            raise UserError(f"{path.name} could not be read: {error}") from error
        except (SafetensorError, KeyError, ValueError) as error:
            raise UserError(f"{path.name} is not a LesionLab model file.") from error
        if header["format"] > FORMAT:
            raise UserError(f"{path.name} is from a newer LesionLab. Upgrade to open it.")
        seen, tables, steps = (
            {name.removeprefix(kind): v for name, v in tensors.items() if name.startswith(kind)}
            for kind in ("seen/", "table/", "step/")
        )
        try:
            for name, step in steps.items():
                tensors[f"weight/{name}/0"] = _unpacked(tensors[f"weight/{name}/0"], step)
        except (zlib.error, KeyError, ValueError) as error:
            raise UserError(f"{path.name} is damaged: its weights do not unpack.") from error
        weights: dict[str, list[Array]] = {}
        for layer in header["graph"]["config"]["layers"]:
            values: list[Array] = []
            while "weight/" + (key := f"{layer['name']}/{len(values)}") in tensors:
                value, scale = tensors[f"weight/{key}"], tensors.get(f"scale/{key}")
                values.append(value if scale is None else value * scale)
            if values:
                weights[layer["name"]] = values
        return cls(header["card"], header["graph"], weights, seen, tables, steps)
