import sys
from unittest.mock import Mock

import pytest

from core.networks import device, openvino_graph
from core.networks.inference import predictor
from tests.colour_classifier import colour_classifier


@pytest.fixture
def nvidia_smi(tmp_path, monkeypatch):
    def install(script, libraries):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)
        monkeypatch.setattr(device, "_has_cuda_libraries", lambda: libraries)

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    device.expected_device.cache_clear()
    yield install
    device.expected_device.cache_clear()


def test_with_no_working_driver_it_is_the_cpu_and_no_warning(nvidia_smi):
    nvidia_smi("echo failed; exit 9", libraries=True)
    assert device.expected_device().name.startswith("CPU")
    assert device.expected_device().warning is None


def test_a_usable_gpu_is_named(nvidia_smi, monkeypatch):
    nvidia_smi("echo Card A; echo Card B", libraries=True)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    assert device.expected_device() == device.Device("GPU, Card B")


def test_a_gpu_without_cuda_is_pointed_out_with_the_remedy(nvidia_smi):
    nvidia_smi("echo Card A", libraries=False)
    found = device.expected_device()
    assert found.name.startswith("CPU")
    assert all(words in found.warning for words in ("Card A", "make setup", "`gpu` extra"))


def test_a_hidden_gpu_is_pointed_out(nvidia_smi, monkeypatch):
    nvidia_smi("echo Card A", libraries=True)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "-1")
    assert "CUDA_VISIBLE_DEVICES" in device.expected_device().warning


def test_a_worker_that_fell_back_to_the_cpu_says_so(nvidia_smi, monkeypatch):
    nvidia_smi("echo Card A", libraries=True)
    monkeypatch.setattr(device, "on_gpu", lambda: False)
    assert device.device_in_use().startswith("CPU")
    assert "Card A is unused" in device.device_in_use()


def test_the_app_hides_the_gpu_from_its_own_tensorflow(monkeypatch):
    model = colour_classifier()
    model.to_keras()  # so that Keras has imported the real one
    monkeypatch.setitem(sys.modules, "tensorflow", tensorflow := Mock())
    monkeypatch.setattr(openvino_graph, "supports", lambda model: False)
    predictor(model)
    tensorflow.config.set_visible_devices.assert_called_once_with([], "GPU")
