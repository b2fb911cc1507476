import os
import subprocess
import sys
from dataclasses import replace

import keras
import numpy as np
import pytest

from core.classification.classifier import Classifier, scaled
from core.classification.settings import LOSSES, WEIGHT_OPTIMISERS, Settings, Setup
from core.classification.training import Task, Trainer
from core.classification.trials import Order, run_trial
from core.paths import ROOT
from tests.colour_classifier import CLASSES, tinted_examples

FROZEN = Settings(epochs=2, batch_size=8, hidden_units=16, scaler="normalise")
TRAIN, VAL = tinted_examples([0] * 12 + [1] * 4, 0), tinted_examples([0, 0, 0, 1, 1], 100)


@pytest.fixture(scope="module")
def trainer(tmp_path_factory):
    task = Task("mobilenetv2", Setup(64, balance="copies"), CLASSES, TRAIN, VAL, 0)
    return Trainer(task, tmp_path_factory.mktemp("run"))


def trained(trainer, settings):
    training = trainer.start(settings, [0])
    for epoch in range(settings.epochs):
        training.epoch(epoch)
    return training.model(), training.validate()


def test_fine_tuning_changes_only_the_last_layers_and_leaves_nothing_behind(trainer):
    before, scores = trained(trainer, FROZEN)
    # 15% starts in the middle of a residual block, whose skip connection must stay whole.
    tuning = replace(FROZEN, learn_ratio=15, scaler="robust", augment=True, rotation=20)
    tuned, tuned_scores = trained(trainer, tuning)
    changed = {
        name
        for name, values in before.weights.items()
        if not all(map(np.array_equal, values, tuned.weights[name], strict=True))
    }
    parts = "expand", "depthwise", "project"
    blocks = {f"block_{number}_{part}" for number in (15, 16) for part in parts}
    assert changed == blocks | {"block_14_project", "Conv_1", "hidden", "logits"}

    true_class = Classifier(tuned)(VAL.pixels).probabilities[np.arange(5), VAL.labels]
    losses = -np.log(true_class.clip(1e-7))
    expected = (losses[:3].mean() + losses[3:].mean()) / 2
    assert tuned_scores["loss"] == pytest.approx(expected, rel=1e-3, abs=1e-5)
    assert trained(trainer, FROZEN)[1] == scores


def test_the_quick_arrangement_learns_what_plain_keras_does(trainer):
    settings = replace(FROZEN, learn_ratio=15, batch_size=24, weight_optimiser="Nesterov SGD")
    start = trainer.start(settings, [0]).model()
    ours, plain = trained(trainer, settings)[0], start.to_keras()
    first = plain.layers.index(plain.get_layer("block_14_project"))
    for index, layer in enumerate(plain.layers):
        layer.trainable = index >= first and not isinstance(layer, keras.layers.BatchNormalization)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    plain.compile(keras.optimizers.SGD(momentum=0.9, nesterov=True), loss)
    for _ in range(settings.epochs):
        plain.train_on_batch(scaled(trainer.train.pixels, "normalise"), trainer.train.labels)
    for name in "block_14_project", "block_15_depthwise", "Conv_1", "logits":
        moved = plain.get_layer(name).get_weights()[0] - start.weights[name][0]
        error = ours.weights[name][0] - start.weights[name][0] - moved
        assert np.linalg.norm(error) < 0.02 * np.linalg.norm(moved)


def test_a_reused_graph_gives_what_a_fresh_one_does(trainer):
    first = replace(FROZEN, learning_rate=0.01, weight_decay=5, dropout=0.3)
    fresh = trained(trainer, first)[1]
    changes = {"learning_rate": 0.001}, {"weight_decay": 0.01}, {"dropout": 0}, {}
    losses = [trained(trainer, replace(first, **change))[1]["loss"] for change in changes]
    assert len(set(losses)) == 4 and losses[-1] == fresh["loss"]


def test_a_checkpoint_goes_on_as_an_unbroken_training_would(trainer, tmp_path):
    settings = replace(FROZEN, dropout=0.3)
    unbroken, training = trained(trainer, settings)[1], trainer.start(settings, [0])
    training.epoch(0)
    (tmp_path / "saved").write_bytes(training.checkpoint(1))
    training = trainer.start(settings, [0])
    training.epoch(training.restore(tmp_path / "saved"))
    assert training.validate() == unbroken


def test_a_trial_fails_alone_and_one_that_is_behind_is_stopped(trainer):
    def trial(rivals=(), **changes):
        settings = vars(FROZEN) | {"epochs": 10} | changes
        return run_trial(trainer, Order(1, settings, 0, "accuracy", rivals, None))

    failed, model = trial(learning_rate=1e38)
    assert "stopped being a number" in failed["error"] and model is None
    behind, model = trial([[1.1] * 4] * 3)
    assert behind["pruned"] and len(behind["curve"]) == 1 and model is None
    good, model = trial([[0.1] * 4] * 3)
    assert (good["score"], good["pruned"], len(good["curve"])) == (1, False, 10) and model


@pytest.mark.parametrize(
    "change",
    [{"weight_optimiser": n} for n in WEIGHT_OPTIMISERS] + [{"loss": n} for n in LOSSES],
    ids=str,
)
def test_each_weight_optimiser_and_loss_descends(trainer, change):
    settings = replace(FROZEN, batch_size=24, hidden_units=0, epochs=3, **change)
    training = trainer.start(settings, [0])
    assert training.epoch(0) > training.epoch(1) > training.epoch(2)


def test_every_way_of_balancing_makes_classes_count_more_equally(tmp_path):
    assert np.bincount(VAL.labels, VAL.weights()) == pytest.approx([2.5, 2.5])
    common, rare = np.bincount(TRAIN.labels, TRAIN.chances())
    assert common / rare == pytest.approx(3**0.5)
    balanced = VAL.balanced(np.random.default_rng(0), tmp_path)
    assert balanced.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert np.array_equal(balanced.pixels[:5], VAL.pixels)
    assert balanced.pixels[5, ..., 2].all()
    assert not (balanced.pixels[5] == VAL.pixels).all((1, 2, 3)).any()
    assert not list(tmp_path.iterdir())


UNDER_JAX = """
import pathlib, sys
sys.modules["tensorflow"] = None  # so that importing it fails
from core.classification import training
from core.classification.classifier import Classifier
from core.classification.settings import Setup
from core.classification.trials import Order, run_trial
from tests.colour_classifier import CLASSES, tinted_examples
training.gpu_has_bfloat16 = lambda: True
train, val = tinted_examples([0, 1] * 8, 0), tinted_examples([0, 1] * 3, 100)
task = training.Task("mobilenetv2", Setup(64, "standardised"), CLASSES, train, val, 0)
trainer = training.Trainer(task, pathlib.Path(sys.argv[1]))
for rate in 1e-9, 2e-4:
    settings = dict(epochs=5, batch_size=8, learn_ratio=8, hidden_units=0, learning_rate=rate,
                    weight_decay=0.1, feature_dropout=0.2)
    trial, model = run_trial(trainer, Order(1, settings, 0, "accuracy", [], None))
    print(round(trial["loss"], 2))
right = Classifier(model)(val.pixels).probabilities.argmax(axis=1) == val.labels
print(right.all())
"""


def test_it_trains_under_jax_in_mixed_precision_with_no_tensorflow(tmp_path):
    command, environment = [sys.executable, "-c", UNDER_JAX, tmp_path], {"KERAS_BACKEND": "jax"}
    output = subprocess.check_output(command, cwd=ROOT, env=os.environ | environment, text=True)
    idle, learnt, right = output.split()
    assert (float(idle), right) == (0.69, "True") and float(learnt) < 0.3
