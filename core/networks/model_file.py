"""A model as one safetensors file: weights, Keras's layer graph and a card. Nothing in it runs."""

import copy
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from ..errors import UserError
from ..imaging.arrays import Array

FORMAT = 1
SUFFIX = ".lesionlab"


@dataclass(frozen=True)
class ModelFile:
    card: dict[str, Any]
    """JSON facts: `task`, and whatever that task needs to prepare input and read output."""
    graph: dict[str, Any]
    weights: dict[str, list[Array]]
    """By layer name, in Keras's order."""
    seen: dict[str, Array] = field(default_factory=dict)
    """What identifies the images that it was trained or tuned on."""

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

    @property
    def input_side(self) -> int:
        return int(self.layers[0]["config"]["batch_shape"][1])

    def to_keras(self) -> Any:
        import keras

        from . import swin  # noqa: F401  (registers the only layers that are not Keras's own)

        for layer in self.layers:
            # These are Keras's ways to run code or to open another file.
            if layer["class_name"] in ("Lambda", "TFSMLayer", "TorchModuleWrapper"):
                raise UserError(
                    f"The model has a {layer['class_name']} layer, which could run code."
                )
        network = keras.saving.deserialize_keras_object(copy.deepcopy(self.graph), safe_mode=True)
        for name, values in self.weights.items():
            network.get_layer(name).set_weights(values)
        return network

    def to_bytes(self, compact: bool = False) -> bytes:
        """`compact` stores large kernels in 8 bits, with a scale for each output channel."""
        tensors = {f"seen/{name}": value for name, value in self.seen.items()}
        for layer, values in self.weights.items():
            for index, value in enumerate(values):
                if compact and value.size > 10_000:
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
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise UserError(f"{path.name} is not a LesionLab model file.") from error
        if header["format"] > FORMAT:
            raise UserError(f"{path.name} is from a newer LesionLab. Upgrade to open it.")
        weights: dict[str, list[Array]] = {}
        for layer in header["graph"]["config"]["layers"]:
            values: list[Array] = []
            while "weight/" + (key := f"{layer['name']}/{len(values)}") in tensors:
                value, scale = tensors[f"weight/{key}"], tensors.get(f"scale/{key}")
                values.append(value if scale is None else value * scale)
            if values:
                weights[layer["name"]] = values
        seen = {name[5:]: value for name, value in tensors.items() if name.startswith("seen/")}
        return cls(header["card"], header["graph"], weights, seen)
