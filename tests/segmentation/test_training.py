from dataclasses import replace

import keras
import numpy as np
import pytest

from core.networks.inference import predictor
from core.networks.model_file import ModelFile
from core.networks.training import train_epochs
from core.progress import silent
from core.segmentation import clicks, emphasis
from core.segmentation.click_training import ClickTraining
from core.segmentation.examples import Examples
from core.segmentation.recipes import RECIPES, for_a_transformer
from core.segmentation.training import SegmenterTraining
from core.workflows.models import SHIPPED_UNET, find_model


def tinted(rng, *groups, side=16):
    """Each group is a count and a colour."""
    colours = np.concatenate([np.tile(colour, (count, 1)) for count, colour in groups])
    colours = colours + rng.normal(0, 8, colours.shape)
    images = colours[:, None, None] + rng.normal(0, 4, (len(colours), side, side, 3))
    masks = np.zeros(images.shape[:3], bool)
    masks[:, side // 4 : side // 2, side // 4 : side // 2] = True
    return Examples(images.clip(0, 255).astype(np.uint8), masks)


PINK, BLUE = (200, 150, 150), (130, 150, 200)


def test_a_source_that_validation_lacks_is_drawn_less_but_still_drawn():
    rng = np.random.default_rng(0)
    train, val = tinted(rng, (200, PINK), (200, BLUE)), tinted(rng, (100, PINK))
    counts = np.bincount(emphasis.draw(emphasis.weights(train, val), 1200, rng))
    assert counts[:200].sum() > 3 * counts[200:].sum()
    assert len(counts) == 400 and counts.min() >= 1


def test_a_small_validation_part_has_no_say():
    rng = np.random.default_rng(0)
    train, val = tinted(rng, (20, PINK), (20, BLUE)), tinted(rng, (30, PINK))
    assert sorted(emphasis.draw(emphasis.weights(train, val), 40, rng)) == list(range(40))


@pytest.mark.parametrize("seed", range(5))
def test_each_image_is_drawn_as_often_as_it_deserves(seed):
    rng = np.random.default_rng(seed)
    weights, count = rng.uniform(0.4, 1.5, 50), int(rng.integers(1, 400))
    counts = np.bincount(emphasis.draw(weights, count, rng), minlength=50)
    assert np.abs(counts - count * weights / weights.sum()).max() < 1


def compact_training(**changes):
    keras.utils.set_random_seed(0)
    recipe = replace(RECIPES["compact-unet"], side=32, width=0.125, epochs=2, batch=2, **changes)
    examples = tinted(np.random.default_rng(0), (4, PINK), side=256)
    return SegmenterTraining(recipe, examples, examples, 0, None)


def epochs(training, first, folder):
    span = range(first, 2)
    return train_epochs(training.network, training.batches, span, training.steps, folder, silent)


def test_the_encoders_pace_holds_back_the_encoder_alone(tmp_path):
    training = compact_training(encoder_pace=0)
    before = {weight.path: weight.numpy() for weight in training.network.weights}
    list(epochs(training, 0, tmp_path))
    moved = {w.path for w in training.network.weights if (w.numpy() != before[w.path]).any()}
    assert moved == {path for path in before if not path.startswith(("stem-", "stages-"))}


def test_training_at_two_paces_resumes_where_it_stopped(tmp_path):
    unbroken, resumed = compact_training(), compact_training()
    for _ in epochs(unbroken, 0, tmp_path):
        if (checkpoint := tmp_path / "epoch-0.weights.h5").exists():
            saved = checkpoint.read_bytes()
    checkpoint.write_bytes(saved)
    list(epochs(resumed, 1, tmp_path))
    for ours, theirs in zip(resumed.network.weights, unbroken.network.weights, strict=True):
        np.testing.assert_allclose(ours.numpy(), theirs.numpy(), atol=1e-6)


def test_a_transformer_rounded_to_eight_bits_and_fewer_keeps_its_answers(tmp_path):
    keras.utils.set_random_seed(0)
    recipe = replace(RECIPES["dino-unet"], side=64, width=0.25, epochs=2, batch=4)
    examples = tinted(np.random.default_rng(0), (16, PINK), side=256)
    training = SegmenterTraining(recipe, examples, examples, 0, None)
    list(epochs(training, 0, tmp_path))
    model = ModelFile.of(training.network, training.card)
    (tmp_path / "model").write_bytes(training.in_eight_bits(model).to_bytes(compact=True))
    assert (tmp_path / "model").stat().st_size < 10_000_000
    batch = np.float32(next(training.batches(5))[0])
    ours = predictor(ModelFile.read(tmp_path / "model"))(batch)
    assert np.corrcoef(ours.ravel(), predictor(model, exact=True)(batch).ravel())[0, 1] > 0.95


@pytest.mark.parametrize("compact", [False, True])
def test_the_click_corrector_starts_from_a_compact_unet_or_else_from_itself(workspace, compact):
    start, examples = (
        find_model(workspace, SHIPPED_UNET),
        tinted(np.random.default_rng(0), (2, PINK), side=256),
    )
    if compact:
        start = ModelFile.of(compact_training().network, {"recipe": {"family": "compact-unet"}})
    training = ClickTraining(replace(RECIPES["clicks"], batch=2), examples, examples, 0, start)
    source = start if compact else ModelFile.read(clicks.SHIPPED)
    kernel = training.network.get_layer("lateral4").get_weights()[0]
    assert np.array_equal(kernel, source.weights["lateral4"][0])
    assert np.isfinite(training.network.train_on_batch(*next(training.batches(0))))


def test_a_fine_tuned_transformer_keeps_what_it_learnt_in_a_small_file(workspace, tmp_path):
    start, examples = (
        find_model(workspace, SHIPPED_UNET),
        tinted(np.random.default_rng(0), (4, PINK), side=256),
    )
    recipe = replace(for_a_transformer(RECIPES["fine-tune"]), epochs=2, batch=2)
    training = SegmenterTraining(recipe, examples, examples, 0, start)
    list(epochs(training, 0, tmp_path))
    tuned = ModelFile.of(training.network, training.card)
    rounded = training.in_eight_bits(tuned)
    assert len(rounded.to_bytes()) < len(tuned.to_bytes()) / 4
    batch = np.float32(next(training.batches(5))[0])
    before, after, kept = (predictor(one, exact=True)(batch) for one in (start, tuned, rounded))
    assert np.abs(kept - after).mean() < np.abs(before - after).mean() / 4
