import keras
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from scipy import ndimage
from sklearn import metrics

from core.evaluation.intervals import mean_interval
from core.evaluation.mask_scores import hd95, probability_scores, score_mask, summarise

mixed = arrays(bool, (6, 7)).filter(lambda mask: 0 < mask.sum() < mask.size)


@given(mixed, mixed)
def test_rates_are_scikit_learns(predicted, truth):
    rates, pair = score_mask(predicted, truth).values, (truth.ravel(), predicted.ravel())
    expected = {
        "jaccard": metrics.jaccard_score(*pair),
        "dice": metrics.f1_score(*pair),
        "sensitivity": metrics.recall_score(*pair),
        "specificity": metrics.recall_score(*pair, pos_label=False),
        "precision": metrics.precision_score(*pair),
        "accuracy": metrics.accuracy_score(*pair),
        "balanced_accuracy": metrics.balanced_accuracy_score(*pair),
        "mean_iou": metrics.jaccard_score(*pair, average="macro"),
    }
    assert {name: rates[name] for name in expected} == pytest.approx(expected)


@given(mixed, mixed)
def test_hd95_is_what_distance_transforms_give(predicted, truth):
    one, other = (mask & ~ndimage.binary_erosion(mask) for mask in (predicted, truth))
    there, back = ndimage.distance_transform_edt(~one), ndimage.distance_transform_edt(~other)
    assert hd95(predicted, truth) == pytest.approx(np.percentile([*there[other], *back[one]], 95))


def test_the_papers_soft_metrics_are_kerass():
    rng = np.random.default_rng(0)
    truth, p = rng.random(500) > 0.6, rng.uniform(0.01, 0.99, 500).round(2)
    y, losses = truth.astype(float), keras.losses
    expected = {
        "auc": metrics.roc_auc_score(truth, p),
        "cross_entropy": losses.binary_crossentropy(y, p),
        "kl_divergence": losses.kl_divergence(y[:, None], p[:, None]),
        "poisson": losses.poisson(y, p),
        "hinge": losses.hinge(y, p),
        "squared_hinge": losses.squared_hinge(y, p),
        "log_cosh": losses.log_cosh(y, p),
        "cosine_similarity": -losses.cosine_similarity(y, p),
        "mae": metrics.mean_absolute_error(y, p),
        "mse": metrics.mean_squared_error(y, p),
        "rmse": metrics.root_mean_squared_error(y, p),
        "msle": metrics.mean_squared_log_error(y, p),
    }
    expected = {name: float(np.mean(value)) for name, value in expected.items()}
    assert probability_scores(p, truth) == pytest.approx(expected, abs=1e-4)


def test_means_are_per_image_and_pooling_is_per_pixel():
    def first(count):
        return (np.arange(100) < count).reshape(10, 10)

    pairs = [(first(65), first(100)), (first(1), first(2)), (None, first(10)), (first(0), first(0))]
    summary = summarise([score_mask(*pair) for pair in pairs])
    assert summary["jaccard"] == pytest.approx((0.65 + 0.5 + 0 + 1) / 4)
    assert summary["thresholded_jaccard"] == pytest.approx((0.65 + 0 + 0 + 1) / 4)
    assert summary["pooled_jaccard"] == pytest.approx(66 / 112)
    assert summary["sensitivity"] == pytest.approx((0.65 + 0.5 + 0 + 1) / 4)


def test_the_interval_of_a_normal_mean():
    values = np.random.default_rng(1).normal(5, 2, 400)
    half = 1.96 * values.std() / 20
    assert mean_interval(values) == pytest.approx(
        (values.mean() - half, values.mean() + half), abs=0.02
    )
