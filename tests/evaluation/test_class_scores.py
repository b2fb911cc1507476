import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from core.evaluation.class_scores import ClassScores


def test_scores_match_scikit_learn_and_scipy():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 200, p=[0.7, 0.2, 0.1])
    predicted = np.where(rng.random(200) < 0.6, truth, rng.integers(3, size=200))
    summary = ClassScores.of("abc", truth, predicted).summary()
    assert summary["confusion_matrix"] == metrics.confusion_matrix(truth, predicted).tolist()
    assert summary["accuracy"] == metrics.accuracy_score(truth, predicted)
    balanced = metrics.balanced_accuracy_score(truth, predicted)
    assert summary["balanced_accuracy"] == pytest.approx(balanced)
    wilson = binomtest(int((truth == predicted).sum()), 200).proportion_ci(method="wilson")
    assert summary["accuracy_interval"] == pytest.approx(tuple(wilson))
    ours = [
        [row[k] for row in summary["per_class"]] for k in ("precision", "sensitivity", "f1", "n")
    ]
    assert np.allclose(ours, metrics.precision_recall_fscore_support(truth, predicted))
    baseline = {"class": "a", "accuracy": np.mean(truth == 0), "balanced_accuracy": 1 / 3}
    assert summary["majority_baseline"] == baseline


def test_the_harris_hawks_papers_counts_give_its_figures():
    row = ClassScores("ab", np.array([[4870, 236], [74, 5424]])).per_class()[0]
    figures = [100 * row[name] for name in ("precision", "sensitivity", "specificity", "f1")]
    assert figures == pytest.approx([98.50, 95.38, 98.65, 96.92], abs=0.005)


@pytest.mark.parametrize("sizes", [(5, 5), (300, 12)])
def test_the_balanced_interval_covers_the_truth_even_for_small_classes(sizes):
    rng, sizes = np.random.default_rng(0), np.array(sizes)
    covered = []
    for hits in rng.binomial(sizes, [0.95, 0.85], (1000, 2)):
        misses = sizes - hits
        matrix = np.array([[hits[0], misses[0]], [misses[1], hits[1]]])
        low, high = ClassScores("ab", matrix).balanced_accuracy.interval
        covered.append(low <= 0.9 <= high)
    assert 0.9 < np.mean(covered) < 0.99


def test_what_cannot_be_counted_is_undefined():
    one_class = ClassScores("ab", np.array([[4, 0], [0, 0]])).summary()
    assert (one_class["accuracy"], one_class["balanced_accuracy"]) == (1, None)
    assert one_class["per_class"][0]["specificity"] is one_class["per_class"][1]["f1"] is None
    assert ClassScores("ab", np.zeros((2, 2), int)).summary()["accuracy"] is None
