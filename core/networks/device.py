"""Which device trains: foretold without importing TensorFlow, and confirmed by the worker."""

import os
import subprocess
import sys
from contextlib import suppress
from ctypes.util import find_library
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distributions

from ..parallel import cores

INSTALL_CUDA = "Run `make setup`, or install LesionLab with its `gpu` extra, and restart."


@dataclass(frozen=True)
class Device:
    name: str
    warning: str | None = None
    """Names a GPU that is present but unused, and the remedy."""


def _cpu() -> str:
    return f"CPU, {cores()} core{'s' * (cores() != 1)}"


def _card(fact: str = "name") -> str | None:
    """Of the NVIDIA GPU that a run would take."""
    command = ["nvidia-smi", f"--query-gpu={fact}", "--format=csv,noheader"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except OSError, subprocess.SubprocessError:
        return None
    cards = dict(enumerate(answer.stdout.splitlines()))
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")[0]
    return cards.get(int(first) if first.isdecimal() else 0, cards.get(0))


def _has_cuda_libraries() -> bool:
    installed = any(package.name.startswith("nvidia-cudnn") for package in distributions())
    return installed or find_library("cudnn") is not None


def _obstacle() -> str | None:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "`CUDA_VISIBLE_DEVICES` hides it. Unset that variable and restart."
    if sys.platform == "win32":
        return "TensorFlow cannot use it on native Windows. Run `make setup` under WSL2."
    return None if _has_cuda_libraries() else f"the CUDA libraries are missing. {INSTALL_CUDA}"


@cache
def expected_device() -> Device:
    if (card := _card()) is None:
        return Device(_cpu())
    if obstacle := _obstacle():
        return Device(_cpu(), f"The {card} is unused: {obstacle}")
    return Device(f"GPU, {card}")


def on_gpu() -> bool:
    """Imports Keras, so it is for workers."""
    import keras

    return any(device.startswith(("gpu", "cuda")) for device in keras.distribution.list_devices())


def tensorflow_on_cpu() -> bool:
    import keras

    return keras.backend.backend() == "tensorflow" and not on_gpu()


def cpu_has(feature: str) -> bool:
    """By NumPy's name for it."""
    from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

    return bool(__cpu_features__.get(feature))


def gpu_has_bfloat16() -> bool:
    return on_gpu() and float(_card("compute_cap") or 0) >= 8


def leave_gpu_to_runs() -> None:
    """Keeps this process's TensorFlow off the GPU, unless it is a worker and already there."""
    if tensorflow := sys.modules.get("tensorflow"):
        with suppress(RuntimeError):
            tensorflow.config.set_visible_devices([], "GPU")


def device_in_use() -> str:
    """What this process really trains on, in words. Imports Keras, so it is for workers."""
    card = _card()
    if on_gpu():
        return f"GPU, {card}" if card else "GPU"
    if card is None:
        return _cpu()
    obstacle = _obstacle() or f"CUDA did not start. Update the NVIDIA driver. {INSTALL_CUDA}"
    return f"{_cpu()}. The {card} is unused: {obstacle}".replace("`", "")
