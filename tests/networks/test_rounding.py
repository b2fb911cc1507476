import zlib

import keras
import numpy as np
import pytest
import safetensors.numpy
from safetensors import safe_open

from core.errors import UserError
from core.networks.model_file import ModelFile
from core.networks.rounding import COARSE, coarsened, round_kernel


def correlated(rng, count, width=96):
    return np.float32(3 + rng.normal(size=(count, 8)) @ np.sin(np.outer(range(1, 9), range(width))))


@pytest.fixture(scope="module")
def rounded():
    """A layer, its coarse copy, and inputs that the rounding has not seen."""
    keras.utils.set_random_seed(0)
    x, rng = keras.Input((5, 1, 96)), np.random.default_rng(0)
    layer = keras.layers.Conv2D(400, 1, kernel_initializer="he_normal", name="a-blocks-0")
    model = ModelFile.of(keras.Model(x, layer(x)), {})
    batches = correlated(rng, 500).reshape(5, -1, 5, 1, 96)
    return model, coarsened(model, batches[1:], COARSE), batches[0]


def test_it_errs_far_less_than_rounding_to_the_nearest_level(rounded):
    model, coarse, batch = rounded
    (kernel, _), step = model.weights["a-blocks-0"], coarse.steps["a-blocks-0"]
    exact = batch @ kernel[0, 0]
    nearest = batch @ (np.round(kernel / step) * step)[0, 0]
    assert np.std(coarse.to_keras()(batch) - exact) < np.std(nearest - exact) / 3


def test_unrelated_inputs_leave_nothing_to_make_up_with():
    kernel = np.random.default_rng(0).standard_normal((30, 20), np.float32)
    ours, step = round_kernel(kernel, np.eye(30), COARSE)
    np.testing.assert_allclose(ours, np.round(kernel / step) * step, atol=1e-6)


def test_it_is_stored_exactly_in_under_five_bits_a_weight(rounded, tmp_path):
    _, coarse, _ = rounded
    (path := tmp_path / "model").write_bytes(coarse.to_bytes())
    read = ModelFile.read(path)
    assert np.array_equal(read.weights["a-blocks-0"][0], coarse.weights["a-blocks-0"][0])
    assert len(safetensors.numpy.load_file(path)["weight/a-blocks-0/0"]) < 96 * 400 * 5 / 8
    assert read.to_bytes() == coarse.to_bytes()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[::-1],
        lambda data: zlib.compress(bytes(4_000_000)),
    ],
)
def test_spoilt_or_swollen_weights_are_refused(rounded, tmp_path, spoil):
    (path := tmp_path / "model").write_bytes(rounded[1].to_bytes())
    tensors = {name: one.copy() for name, one in safetensors.numpy.load_file(path).items()}
    with safe_open(path, "numpy") as file:
        header = file.metadata()
    spoilt = spoil(tensors["weight/a-blocks-0/0"].tobytes())
    tensors["weight/a-blocks-0/0"] = np.frombuffer(spoilt, np.uint8)
    path.write_bytes(safetensors.numpy.save(tensors, header))
    with pytest.raises(UserError, match="model is damaged"):
        ModelFile.read(path)
