"""Pretrained weights: fetching a file, and putting its tensors into a Keras network."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.numpy

from ..errors import UserError
from ..imaging.arrays import Array
from ..ordering import natural

type Network = Any
type Fill = Callable[[Network, Mapping[str, Array]], None]


@dataclass(frozen=True)
class Hub:
    """A model on Hugging Face."""

    repository: str
    fill: Fill
    suffix = ".safetensors"

    @property
    def address(self) -> str:
        return f"model.safetensors from huggingface.co/{self.repository}"

    def download(self) -> Path:
        from huggingface_hub import constants, hf_hub_download

        # Mirrors advise a timeout of years, and the HTTP client overflows past 24 days.
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86_400)
        return Path(hf_hub_download(self.repository, "model.safetensors"))

    def load(self, network: Network, path: Path) -> None:
        self.fill(network, safetensors.numpy.load_file(path))


@dataclass(frozen=True)
class KerasApplications:
    file: str
    suffix = ".h5"

    @property
    def address(self) -> str:
        return f"https://storage.googleapis.com/tensorflow/keras-applications/{self.file}"

    def download(self) -> Path:
        import keras

        return Path(keras.utils.get_file(origin=self.address, cache_subdir="models"))

    def load(self, network: Network, path: Path) -> None:
        network.load_weights(path)


type Source = Hub | KerasApplications


def fetch(name: str, title: str, source: Source) -> Path:
    """From the folder in LESIONLAB_WEIGHTS if it has the file, else downloaded once and cached."""
    folder = os.environ.get("LESIONLAB_WEIGHTS")
    if folder and (supplied := Path(folder, name + source.suffix)).is_file():
        return supplied
    try:
        return source.download()
    except Exception as error:  # Keras raises nothing narrower
        raise UserError(
            f"Could not fetch {title}'s weights. Get {source.address}, save it in a folder as "
            f"{name}{source.suffix}, and set LESIONLAB_WEIGHTS to that folder."
        ) from error


def _module_weights(module: str, tensors: Mapping[str, Array]) -> list[Array]:
    weight = tensors[f"{module}.weight"]
    if weight.ndim == 4:
        weight = weight.transpose((2, 3, 0, 1) if weight.shape[1] == 1 else (2, 3, 1, 0))
    rest = (f"{module}.{part}" for part in ("bias", "running_mean", "running_var"))
    return [weight, *(tensors[key] for key in rest if key in tensors)]


def in_order(*prefixes: str) -> Fill:
    """Gives each layer the next module under `prefixes`, numbered in order, that fits it."""

    def fill(network: Network, tensors: Mapping[str, Array]) -> None:
        queues: dict[tuple[Any, ...], list[list[Array]]] = {}
        for prefix in prefixes:
            modules = {key.rpartition(".")[0] for key in tensors if key.startswith(f"{prefix}.")}
            for module in sorted(modules, key=natural):
                values = _module_weights(module, tensors)
                queues.setdefault(tuple(value.shape for value in values), []).append(values)
        for layer in network.layers:
            if layer.weights:
                layer.set_weights(queues[tuple(tuple(w.shape) for w in layer.weights)].pop(0))
                if hasattr(layer, "epsilon"):
                    layer.epsilon = 1e-5

    return fill
