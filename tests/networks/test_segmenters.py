"""One suite for every architecture: it builds, learns, and predicts the same in a new process."""

import subprocess
import sys
from dataclasses import replace

import keras
import numpy as np
import pytest
import safetensors.numpy

from core.evaluation.mask_scores import jaccard
from core.networks.blocks import Style
from core.networks.model_file import ModelFile
from core.networks.segmenters import build_segmenter
from core.networks.swin import WindowAttention
from core.paths import ROOT
from core.segmentation.recipes import RECIPES
from core.segmentation.training import compile_for

SIDE = 32
LOADER = """
import sys, numpy, pathlib
from core.networks.inference import predictor
from core.networks.model_file import ModelFile
for line in sys.stdin:
    folder = pathlib.Path(line.strip())
    predict = predictor(ModelFile.read(folder / "model"), exact=True)
    numpy.save(folder / "logits.npy", predict(numpy.load(folder / "images.npy")))
    print("done", flush=True)
"""


@pytest.fixture(scope="module")
def other_process():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", LOADER], cwd=ROOT, **pipes) as process:
        yield process


@pytest.fixture(scope="module", autouse=True)
def stand_in_vgg19(tmp_path_factory):
    """Random weights under the real file's names, which spares a download of 550 MB."""
    rng, tensors, index, depth = np.random.default_rng(0), {}, 0, 3
    for filters, count in (64, 2), (128, 2), (256, 4), (512, 4), (512, 4):
        for _ in range(count):
            kernel = rng.standard_normal((filters, depth, 3, 3), np.float32)
            tensors[f"features.{index}.weight"] = kernel * np.float32(np.sqrt(2 / 9 / depth))
            tensors[f"features.{index}.bias"] = np.zeros(filters, np.float32)
            index, depth = index + 2, filters
        index += 1
    folder = tmp_path_factory.mktemp("weights")
    safetensors.numpy.save_file(tensors, folder / "vgg19.safetensors")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LESIONLAB_WEIGHTS", str(folder))
        yield


def discs(count, rng):
    y, x = np.mgrid[:SIDE, :SIDE]
    centres, radii = rng.uniform(11, 21, (2, count, 1, 1)), rng.uniform(7, 11, (count, 1, 1))
    masks = (np.hypot(x - centres[0], y - centres[1]) < radii)[..., None]
    return np.float32(np.where(masks, 70, 200) + rng.normal(0, 5, (count, SIDE, SIDE, 3))), masks


ALWAYS = (
    "dino-unet",
    "compact-unet",
    "unet-gelu",
    "unet++",
    "attention-unet-vgg19",
    "vnet",
    "swin-unet",
    "denseunet",
)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name in ALWAYS else pytest.mark.full)
        for name, recipe in RECIPES.items()
        if recipe.family
    ],
)
def test_it_learns_and_survives_saving(name, tmp_path, other_process, monkeypatch):
    # In 32 bits on any processor, as the other process computes.
    monkeypatch.setattr("core.networks.blocks_on_cpu.cpu_has", lambda _: False)
    keras.utils.set_random_seed(0)
    recipe, rng = RECIPES[name], np.random.default_rng(0)
    style = Style(0.125, recipe.activation, recipe.batch_norm, recipe.backbone)
    network = build_segmenter(recipe.family, SIDE, style)
    compile_for(network, replace(recipe, learning_rate=3 * recipe.learning_rate), steps=150)
    images, masks = discs(4, rng)
    for _ in range(15):
        for _ in range(10):
            batch, truth = discs(4, rng)
            network.train_on_batch(batch, np.float32(truth))
        logits = network.predict_on_batch(images)
        if jaccard(logits > 0, masks) > 0.7:
            break
    assert jaccard(logits > 0, masks) > 0.7

    (tmp_path / "model").write_bytes(ModelFile.of(network, {}).to_bytes())
    np.save(tmp_path / "images.npy", images)
    print(tmp_path, file=other_process.stdin, flush=True)
    assert other_process.stdout.readline() == "done\n"
    np.testing.assert_allclose(np.load(tmp_path / "logits.npy"), logits, atol=2e-3, rtol=2e-3)


def test_the_plain_unet_has_the_published_shape():
    def unit(before, after):
        return 9 * before * after + after

    widths = [64, 128, 256, 512, 1024]
    down = sum(unit(a, b) + unit(b, b) for a, b in zip([3, *widths], widths, strict=False))
    up = sum(2 * unit(2 * f, f) + unit(f, f) for f in widths[:4])
    assert build_segmenter("unet", SIDE, Style()).count_params() == down + up + 65


def test_shifted_windows_do_not_see_across_the_images_edge():
    layer = WindowAttention(heads=1, window=4, shift=2)
    plain = np.random.default_rng(0).normal(size=(1, 8, 8, 6)).astype(np.float32)
    poked = plain.copy()
    poked[0, 0, 0] += 1
    changed = np.abs(np.array(layer(poked) - layer(plain))).sum(axis=-1)[0] > 1e-6
    assert np.argwhere(changed).tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
