import numpy as np
import pytest
from sklearn import preprocessing

from core.imaging.scalers import SCALERS, scale

IMAGE = np.random.default_rng(0).integers(30, 200, (9, 7, 3), np.uint8)


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("normalise", lambda column: column / 255),
        ("standardise", preprocessing.scale),
        ("min-max", preprocessing.minmax_scale),
        ("max-abs", preprocessing.maxabs_scale),
        ("robust", preprocessing.robust_scale),
    ],
)
def test_scalers_match_scikit_learn_on_the_pooled_channels(name, reference):
    expected = reference(IMAGE.reshape(-1, 1).astype(float)).reshape(IMAGE.shape)
    assert np.allclose(scale(IMAGE, name), expected, atol=1e-5)


@pytest.mark.parametrize("name", SCALERS)
def test_a_black_image_stays_zero(name):
    assert not scale(np.zeros((4, 4, 3), np.uint8), name).any()
