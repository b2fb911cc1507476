from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import skimage.data

from core.classification.classifier import Classifier, scaled
from core.classification.examples import Examples
from core.classification.settings import WEIGHT_OPTIMISERS, Settings, Setup
from core.imaging.arrays import resize
from core.networks.backbones import weights_file
from core.networks.model_file import ModelFile
from tests.colour_classifier import tinted

CLASSES = ["red", "blue"]
FROZEN = Settings(epochs=2, batch_size=8, hidden_units=16, scaler="normalise")


def examples(labels, first_seed):
    pixels = [tinted(CLASSES[label], seed) for seed, label in enumerate(labels, first_seed)]
    return Examples(np.stack(pixels), np.array(labels))


VAL = examples([0, 0, 0, 1, 1], 100)


@pytest.fixture(scope="module")
def trainer(tmp_path_factory):
    from core.classification.training import Trainer

    setup, train = Setup(64, balance_by_copies=True), examples([0] * 12 + [1] * 4, 0)
    return Trainer("mobilenetv2", setup, CLASSES, train, VAL, 0, tmp_path_factory.mktemp("run"))


def trained_file(trainer, settings):
    trained = trainer.train(settings, [0])
    return ModelFile.of(trained.network, trained.card), trained.validation


def test_the_pretrained_trunk_knows_a_cat_and_a_coffee():
    from core.classification.network import Trunk

    trunk = Trunk("mobilenetv2", Setup(160), np.zeros(0))
    pooled = trunk.candidate(Settings(), 2, np.random.default_rng(0)).cut
    photos = np.stack([resize(p, (160, 160)) for p in (skimage.data.cat(), skimage.data.coffee())])
    features = trunk.up_to(pooled, exact=True)(scaled(photos, "imagenet"))
    top = safetensors.numpy.load_file(weights_file("mobilenetv2"))
    cat, coffee = (features @ top["classifier.weight"].T + top["classifier.bias"]).argmax(axis=1)
    assert 281 <= cat <= 285 and coffee == 967


def test_fine_tuning_changes_only_the_last_layers_and_leaves_nothing_behind(trainer):
    before, scores = trained_file(trainer, FROZEN)
    # 15% starts in the middle of a residual block, whose skip connection must stay whole.
    tuning = replace(FROZEN, learn_ratio=15, scaler="robust", augment=True, rotation=20)
    tuned, tuned_scores = trained_file(trainer, tuning)
    changed = {
        name
        for name, values in before.weights.items()
        if name in tuned.weights and not all(map(np.array_equal, values, tuned.weights[name]))
    }
    parts = "expand", "depthwise", "project"
    blocks = {f"block_{number}_{part}" for number in (15, 16) for part in parts}
    assert changed == blocks | {"block_14_project", "Conv_1", "logits"}

    true_class = Classifier(tuned).probabilities(VAL.pixels)[np.arange(5), VAL.labels]
    losses = -np.log(true_class.clip(1e-7))
    expected = (losses[:3].mean() + losses[3:].mean()) / 2
    assert tuned_scores["loss"] == pytest.approx(expected, rel=1e-3, abs=1e-5)
    assert trained_file(trainer, FROZEN)[1] == scores


def test_a_diverging_training_raises_and_the_next_is_unharmed(trainer):
    with pytest.raises(FloatingPointError, match="stopped being a number"):
        trainer.train(replace(FROZEN, learning_rate=1e38), [0])
    assert trainer.train(replace(FROZEN, epochs=10), [0]).validation["balanced_accuracy"] == 1


@pytest.mark.parametrize("name", WEIGHT_OPTIMISERS)
def test_each_weight_optimiser_descends(name):
    import keras

    from core.classification.training import weight_optimiser

    weight = keras.Variable(1.0)
    weight_optimiser(Settings(weight_optimiser=name), 10).apply([keras.ops.ones(())], [weight])
    assert float(weight) < 1


def test_weights_and_copies_both_make_classes_count_equally(tmp_path):
    assert np.bincount(VAL.labels, VAL.weights()) == pytest.approx([2.5, 2.5])
    balanced = VAL.balanced(np.random.default_rng(0), tmp_path)
    assert balanced.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert np.array_equal(balanced.pixels[:5], VAL.pixels)
    assert (
        balanced.pixels[5, ..., 2].all()
        and not (balanced.pixels[5] == VAL.pixels).all((1, 2, 3)).any()
    )
    assert not list(tmp_path.iterdir())
