import keras
import numpy as np
import pytest

from core.classification.tail import Tail
from core.networks import convnext


def test_stochastic_depth_skips_a_block_for_whole_images_and_only_in_training():
    keras.utils.set_random_seed(0)
    keras.config.set_dtype_policy("float32")
    image = keras.Input((32, 32, 3))
    network = convnext.build(image, 4, (1,))
    first = network.get_layer("stem-0")
    tail = Tail(image, network.layers[1:], [first], np.float32(0), stochastic_depth=0.25)
    tail.vector.assign(np.concatenate([weight.ravel() for weight in first.get_weights()]))
    images = np.random.default_rng(0).normal(size=(400, 32, 32, 3)).astype(np.float32)
    whole = np.array(network([images]))
    without = np.array(keras.Model(image, network.get_layer("stem-1").output)(images))

    np.testing.assert_allclose(tail(images), whole, atol=0.05)
    added = np.array(tail(images, training=True)) - without
    skipped = np.abs(added).max(axis=(1, 2, 3)) < 1e-4
    assert skipped.mean() == pytest.approx(0.25, abs=0.06)
    np.testing.assert_allclose(added[~skipped], (whole - without)[~skipped] / 0.75, atol=0.05)
