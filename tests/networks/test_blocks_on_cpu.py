import keras
import numpy as np
import pytest

from core.networks import blocks_on_cpu, convnext
from core.networks.model_file import ModelFile


def tiny():
    keras.utils.set_random_seed(0)
    network = convnext.build(keras.Input((32, 48, 3)), 8, (1, 1, 1, 1))
    network.compile(keras.optimizers.SGD(0.01), "mse")
    return network


@pytest.mark.parametrize(("sixteen_bits", "tolerance"), [(False, 0.002), (True, 0.08)])
def test_a_step_moves_every_weight_as_keras_s_own_layers_do(monkeypatch, sixteen_bits, tolerance):
    monkeypatch.setattr(blocks_on_cpu, "cpu_has", lambda _: sixteen_bits)
    monkeypatch.setattr(blocks_on_cpu, "tensorflow_on_cpu", lambda: True)
    keras.config.set_dtype_policy("float32")
    plain, quick, rng = tiny(), tiny(), np.random.default_rng(0)
    blocks_on_cpu.quicken(quick)
    assert sum("call" in vars(layer) for layer in quick.layers) == 12
    start = plain.get_weights()
    batch = rng.normal(size=(3, 32, 48, 3)), rng.normal(size=(3, *plain.output.shape[1:]))
    for network in plain, quick:
        network.train_on_batch(*batch)
    for before, theirs, ours in zip(start, plain.get_weights(), quick.get_weights(), strict=True):
        assert np.linalg.norm(ours - theirs) < tolerance * np.linalg.norm(theirs - before)


def test_the_saved_network_is_unchanged():
    network = tiny()
    saved = ModelFile.of(network, {}).to_bytes()
    blocks_on_cpu.quicken(network)
    assert ModelFile.of(network, {}).to_bytes() == saved
