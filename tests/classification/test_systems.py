import keras
import numpy as np
import pytest
import scipy.stats
from sklearn.linear_model import Ridge

from core.classification import sweeps
from core.classification.calibration import calibrated
from core.classification.classifier import Classifier
from core.classification.ensemble import elm_weights
from core.classification.examples import Examples
from core.classification.finch_cnn import FFO, FinchCnn
from core.classification.pixel_statistics import pixel_statistics
from core.classification.recipes import CONTINUED, REGULARISED
from core.errors import UserError
from core.networks import squeezenet
from core.progress import silent
from core.workflows.classifier_scores import evaluate_classifier
from core.workflows.classifier_training import carry_out
from core.workflows.explaining import heat_for, methods_for
from core.workflows.models import find_model
from core.workflows.recipe_request import RecipeRequest, launch
from tests.colour_classifier import add_tinted, colour_classifier, tinted, tinted_examples

SMALL = "mobilenetv3-small"


@pytest.mark.parametrize(
    ("request_", "rivals", "methods"),
    [
        (RecipeRequest("transfer", SMALL, 3, 32), 0, 5),
        (RecipeRequest("mscdnet", None, 20, 32), 1, 5),
        (RecipeRequest("falcon-finch", SMALL, 10, 32, pipeline="median"), 7, 1),
        (RecipeRequest("dsc-edlmgwo", None, 5, 32, trials=1), 4, 1),
    ],
    ids=lambda value: getattr(value, "recipe", ""),
)
def test_a_recipe_learns_and_saves_an_ordinary_model(workspace, request_, rivals, methods):
    dataset = add_tinted(workspace, 60)
    (run,) = launch(workspace, dataset, request_)
    carry_out(workspace, run)
    result = workspace.runs.get(run.id).facts["result"]
    assert result["test"]["accuracy"] > 0.85 and len(result["rivals"]) == rivals
    model = find_model(workspace, result["model"])
    classifier, image = Classifier(model), tinted("blue", 500)
    assert model.card["preparation"]["pipeline"] == request_.resolved()[1].pipeline
    assert evaluate_classifier(workspace, classifier, dataset).excluded == 60 - result["test"]["n"]
    assert len(methods_for(classifier)) == methods
    if methods == 1:
        assert heat_for(classifier, image, 0).shape == image.shape[:2]
        inputs = [np.random.default_rng(0).random((2, 32, 32, 3), np.float32)]
        inputs += [pixel_statistics(np.array([image] * 2))] * ("statistics" in model.card)
        expected = model.to_keras()(inputs if inputs[1:] else inputs[0])
        np.testing.assert_allclose(classifier._predict(*inputs)[0], expected, rtol=0.01, atol=0.01)
    if "channels" in result:
        assert 0 < model.weights["logits"][0].any(axis=1).sum() <= result["channels_kept"] < 400


@pytest.mark.parametrize("recipe", [CONTINUED, REGULARISED])
def test_fine_tuning_goes_on_from_a_classifier_and_remembers_what_that_has_seen(workspace, recipe):
    dataset = add_tinted(workspace, 40)
    (run,) = launch(workspace, dataset, RecipeRequest(recipe, epochs=3, size=32))
    assert run.settings["model"] == "classifier"
    carry_out(workspace, run)
    result = workspace.runs.get(run.id).facts["result"]
    start, model = (find_model(workspace, name) for name in ("classifier", result["model"]))
    assert result["test"]["accuracy"] > 0.85 and model.card["classes"] == ["blue", "red"]
    before, after = (one.weights["stages-2-blocks-5-mlp-fc1"][0] for one in (start, model))
    assert 0 < np.abs(after - before).max() < 0.01
    assert (
        len(model.seen["fingerprints"])
        == len(start.seen["fingerprints"]) + 40 - result["test"]["n"]
    )
    with pytest.raises(UserError, match="not a classifier on a pretrained backbone"):
        launch(workspace, dataset, RecipeRequest(CONTINUED, model="unet"))


def test_mscdnet_queues_its_denseunet_where_there_are_masks(workspace, add_synthetic):
    runs = launch(workspace, add_synthetic(20), RecipeRequest("mscdnet", epochs=2, size=100))
    recipe = runs[1].settings["recipe"]
    assert (recipe["family"], recipe["epochs"], recipe["side"]) == ("denseunet", 2, 96)


def test_squeezenet_has_the_published_size():
    assert squeezenet.build(keras.Input((224, 224, 3))).count_params() + 513 * 4 == 724_548


def test_the_eight_statistics_are_the_standard_ones():
    z = np.random.default_rng(0).integers(0, 16, 400) ** 2
    spread = [z.mean(), z.std(ddof=1), z.var(ddof=1), np.median(z), scipy.stats.skew(z)]
    rest = [
        scipy.stats.kurtosis(z, fisher=False),
        scipy.stats.hmean(z + 1),
        scipy.stats.gmean(z + 1),
    ]
    image = np.dstack([z.reshape(20, 20)] * 3).astype(np.uint8)
    found, flat = pixel_statistics(np.array([image, image * 0]))
    assert found == pytest.approx(spread + rest, rel=1e-5)
    assert flat.tolist() == [0, 0, 0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize("samples", [10, 80])
def test_the_elm_is_ridge_regression(samples):
    hidden, truth = np.hsplit(np.random.default_rng(0).random((samples, 33)), [30])
    expected = Ridge(1 / 4, fit_intercept=False).fit(hidden, truth).coef_.T
    np.testing.assert_allclose(elm_weights(hidden, truth, 4), expected, atol=1e-8)


def noisy_rows(count):
    rng = np.random.default_rng(0)
    labels = np.arange(count) % 2
    return np.float32(rng.normal(size=(count, 28)) + labels[:, None]), labels


def test_the_swarm_never_raises_the_validation_error():
    rows, labels = noisy_rows(90)
    cnn = FinchCnn(rows[:60], labels[:60], 2, 0)
    cnn.learn(1)
    cnn.tune(rows[60:], labels[60:])
    hidden = cnn._hidden(rows[60:])
    plain, tuned = (
        np.mean(
            (keras.ops.softmax(hidden @ np.vstack(cnn.output_layer(m))) - np.eye(2)[labels[60:]])
            ** 2
        )
        for m in ("Plain CNN", FFO)
    )
    assert tuned < plain and np.vstack(cnn.output_layer(FFO)).size == 130


def test_the_sweeps_never_part_a_family_and_read_every_method(monkeypatch):
    rows, labels = noisy_rows(80)
    families = np.arange(80) // 4
    splits = list(sweeps._splits(labels, families, 0))
    assert len(splits) == 4 + 6 + 8 + 10 + 5
    assert not any({*families[learn]} & {*families[held]} for *_, learn, held in splits)
    assert [end for end, _ in sweeps.stretches(100)] == [20, 40, 60, 80, 100]
    monkeypatch.setattr(sweeps, "FOLDS", [2])
    monkeypatch.setattr(sweeps, "TRAINING_PERCENTS", [50])
    table = sweeps.sweep(rows, labels, families, ["a", "b"], 2, 0, silent)
    assert len(table) == 2 * 2 * 8 and {row["n"] for row in table} == {80, 40}
    assert min(row["accuracy"] for row in table if row["method"] == "SVM") > 0.7
    for row in table:
        both = row["sensitivity for b"] + row["specificity for b"]
        assert both / 2 == pytest.approx(row["balanced_accuracy"])


def test_calibration_brings_confidence_to_the_share_that_is_right():
    tints = tinted_examples([0, 1] * 60, 0)
    a_quarter_wrong = Examples(tints.pixels[:, ::2, ::2], tints.labels ^ (np.arange(120) < 30))
    model = calibrated(colour_classifier(gain=12), a_quarter_wrong)
    assert Classifier(model)(tints.pixels[:1]).probabilities.max() == pytest.approx(0.75, abs=0.01)
