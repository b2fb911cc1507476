import keras
import numpy as np
import pytest
from sklearn import metrics as sk

from core.evaluation.class_scores import count_rates
from core.evaluation.pairing import paired_comparison
from core.evaluation.paper_metrics import TITLES
from core.evaluation.predictions import Predictions

RNG = np.random.default_rng(0)
TRUTH = RNG.choice(4, 300, p=[0.5, 0.3, 0.15, 0.05])
Y = np.eye(4)[TRUTH]
P = np.array([RNG.multinomial(20, RNG.dirichlet(0.5 + 2 * y)) + 0.01 for y in Y]) / 20.04
FOUND = Predictions([*"abcd"], TRUTH, P, [False, True, True, False])


def test_every_metric_agrees_with_scikit_learn_or_keras():
    said, cut, losses = P.argmax(axis=1), P > 0.5, keras.losses
    expected = {}
    for average, (truth, called) in {
        "macro": (Y, np.eye(4)[said]),
        "pooled": (Y.reshape(-1, 1), cut.reshape(-1, 1)),
    }.items():
        rates = {
            "accuracy": sk.accuracy_score,
            "precision": sk.precision_score,
            "sensitivity": sk.recall_score,
            "specificity": lambda a, b: sk.recall_score(a, b, pos_label=0),
            "fpr": lambda a, b: 1 - sk.recall_score(a, b, pos_label=0),
            "fnr": lambda a, b: 1 - sk.recall_score(a, b),
            "f1": sk.f1_score,
            "iou": sk.jaccard_score,
            "mcc": sk.matthews_corrcoef,
        }
        expected |= {
            f"{average}_{n}": np.mean([*map(f, truth.T, called.T, strict=True)])
            for n, f in rates.items()
        }
    expected |= {
        "macro_auc": sk.roc_auc_score(TRUTH, P, multi_class="ovr"),
        "pooled_balanced_accuracy": sk.balanced_accuracy_score(Y.ravel(), cut.ravel()),
        "cosine_similarity": -np.mean(losses.cosine_similarity(Y, P)),
        "cross_entropy": sk.log_loss(TRUTH, P),
        "log_cosh": np.mean(losses.LogCosh()(Y, P)),
        "mae": sk.mean_absolute_error(Y, P),
        "mse": sk.mean_squared_error(Y, P),
        "rmse": sk.root_mean_squared_error(Y.ravel(), P.ravel()),
        "msle": sk.mean_squared_log_error(Y, P),
    }
    for name in "kl_divergence", "hinge", "squared_hinge", "categorical_hinge", "poisson":
        expected[name] = np.mean(losses.get(name)(Y, P))
    assert FOUND.summary()["metrics"] == pytest.approx(expected, abs=1e-4)


def test_the_papers_own_counts_give_their_figures():
    def percents(rates, *names):
        return [round(100 * rates[name], 2) for name in names]

    first = count_rates(tp=4870, fp=74, fn=236, tn=5424)
    assert percents(first, "accuracy", "precision", "sensitivity", "specificity", "f1") == [
        97.08,
        98.5,
        95.38,
        98.65,
        96.92,
    ]
    vascular = count_rates(tp=20, fp=2, fn=24, tn=2979)
    assert percents(vascular, "accuracy", "precision", "sensitivity", "f1", "mcc") == [
        99.14,
        90.91,
        45.45,
        60.61,
        63.95,
    ]


@pytest.mark.parametrize("threshold", [0.2, 0.5])
def test_malignancy_sums_its_classes_probabilities(threshold):
    real, chance = np.isin(TRUTH, [1, 2]), P[:, [1, 2]].sum(axis=1)
    found = FOUND.detection(FOUND.malignant, threshold)
    specificity, sensitivity = sk.recall_score(real, chance >= threshold, average=None)
    assert (found["sensitivity"], found["specificity"]) == (sensitivity, specificity)
    assert found["auc"] == pytest.approx(sk.roc_auc_score(real, chance))


def test_what_cannot_be_counted_is_undefined():
    only_benign = FOUND.among(TRUTH == 0).summary()
    assert only_benign["malignancy"]["sensitivity"] is only_benign["metrics"]["macro_auc"] is None
    assert only_benign["malignancy"]["specificity"] > 0 and only_benign["balanced_accuracy"] is None
    nothing = FOUND.among(TRUTH < 0).summary()
    assert nothing["metrics"] == dict.fromkeys(TITLES) and nothing["calibration_error"] is None


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    probabilities = np.array([[0.9, 0.1]] * 10 + [[0.3, 0.7]] * 10)
    truth = np.array([0] * 6 + [1] * 4 + [1] * 7 + [0] * 3)
    assert Predictions([*"ab"], truth, probabilities).calibration_error == pytest.approx(0.15)


def test_the_paired_test_counts_only_the_images_on_which_two_models_differ():
    truth = np.arange(100) % 2
    first, second = truth.copy(), truth.copy()
    first[:1] ^= 1
    second[1:10] ^= 1
    paired = paired_comparison(truth, first, second)
    assert paired["p"] == pytest.approx(2 * 11 / 1024)
    assert paired["accuracy_change"] == pytest.approx(0.08)
    assert paired["accuracy_change_interval"] == pytest.approx([0.02, 0.14], abs=0.011)
    assert paired_comparison(truth, first, first)["p"] == 1
    assert paired_comparison(truth[:0], first[:0], first[:0])["accuracy_change"] is None
