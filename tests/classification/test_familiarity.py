import keras
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from core.classification.familiarity import SHRINKAGE, Cloud, Familiarity
from core.networks import model_file
from core.networks.model_file import ModelFile


def stored(model, path):
    path.write_bytes(model.to_bytes())
    return ModelFile.read(path)


def as_maps(features):
    return {"map": np.asarray(features, float)[:, None, None]}


@pytest.fixture
def bare():
    features = keras.Input((2,))
    return ModelFile.of(keras.Model(features, keras.layers.Dense(1)(features)), {})


def test_a_cloud_measures_mahalanobis_distance():
    rng = np.random.default_rng(0)
    features, others = np.split(rng.normal(size=(210, 5)) @ rng.normal(size=(5, 5)), [200])
    covariance = np.cov(features, rowvar=False) + SHRINKAGE * np.diag(features.var(axis=0))
    expected = cdist(others, [features.mean(axis=0)], "mahalanobis", VI=np.linalg.inv(covariance))
    assert Cloud.around(features).distance(others) == pytest.approx(expected[:, 0], rel=1e-4)


def test_of_two_equally_far_images_the_one_like_the_patterns_is_flagged(bare, tmp_path):
    rng = np.random.default_rng(0)
    train, val, patterns = rng.normal(size=(3, 500, 2))
    fitted = Familiarity.fitted(["map"], train, val, patterns + np.array([6, 0]))
    familiarity = Familiarity.of(stored(fitted.added_to(bare), tmp_path / "model"))
    assert familiarity.unfamiliar(as_maps([(8, 0), (0, 8)]), 1).tolist() == [True, False]
    assert familiarity.unfamiliar(as_maps(val), 1).mean() <= 0.01


def test_a_file_of_format_1_flags_by_plain_distance(bare, tmp_path, monkeypatch):
    bare.card["familiarity"] = {"layers": ["map"], "limit": 5}
    bare.tables.update(centre=np.ones(2), whitening=np.eye(2))
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT", 1)
        (tmp_path / "model").write_bytes(bare.to_bytes())
    familiarity = Familiarity.of(ModelFile.read(tmp_path / "model"))
    assert familiarity.unfamiliar(as_maps([(4, 4.9), (4, 5.1)]), 1).tolist() == [False, True]
