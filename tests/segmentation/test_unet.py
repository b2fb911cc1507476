import subprocess
import sys

import cv2
import numpy as np
import pytest

from core.evaluation.mask_scores import jaccard
from core.imaging.arrays import as_bytes, size_of
from core.imaging.synthetic import synthetic_lesion
from core.parallel import in_parallel
from core.paths import ROOT
from core.segmentation.unet import OVERCONFIDENCE, Segmenter, enlarge, sigmoid
from core.workflows.models import SHIPPED_UNET, load_segmenter, model_path
from core.workflows.segmenting import NO_LESION, Proposer


@pytest.fixture
def unet(workspace):
    return load_segmenter(workspace)


def test_the_shipped_model_is_small(workspace):
    assert model_path(workspace, SHIPPED_UNET).stat().st_size <= 10_000_000


def test_it_outlines_synthetic_lesions(unet):
    lesions = [synthetic_lesion(seed) for seed in range(8)]
    scores = [jaccard(unet(one.image).mask(size_of(one.mask)), one.mask) for one in lesions]
    assert np.mean(scores) > 0.8


def test_many_at_once_get_the_masks_that_they_get_alone(unet, workspace):
    images = [synthetic_lesion(seed).image for seed in range(8)]
    together = in_parallel(load_segmenter(workspace, many=True), images, threads=4)
    for image, prediction in zip(images, together, strict=True):
        np.testing.assert_allclose(prediction.logits, unet(image).logits, atol=1e-4)


FIRST_USE = """
import sys, threading, numpy
from concurrent.futures import ThreadPoolExecutor
from benchmarks.common import shipped_unet
from core.networks.inference import predictor
predict, together = predictor(shipped_unet(), True, 8), threading.Barrier(8)
def first(_):
    together.wait()
    return predict(numpy.zeros((1, 160, 160, 3), "f4"))
sys.setswitchinterval(1e-6)
print(len(list(ThreadPoolExecutor(8).map(first, range(8)))))
"""


def test_threads_that_all_start_at_once_do_not_freeze_a_new_process():
    command = [sys.executable, "-c", FIRST_USE]
    assert subprocess.check_output(command, cwd=ROOT, text=True, timeout=120).strip() == "8"


def test_a_doubtful_border_is_cut_near_the_best_expected_jaccard(unet):
    y, x = np.mgrid[:256, :256] - 127.5
    logits = (50 - np.hypot(x, y)) / 8
    image = np.dstack([np.uint8((logits * 8 + 128).clip(0, 255))] * 3)
    reads_them_back = Segmenter(unet.model, lambda batch: (batch[..., :1] - 127.5) / 8)
    chances = sigmoid(logits / OVERCONFIDENCE)

    def expected(mask):
        return chances[mask].sum() / (mask.sum() + chances[~mask].sum())

    best = max(expected(logits > cut) for cut in np.linspace(-3, 1, 41))
    ours = expected(reads_them_back(image).mask((256, 256)))
    assert best - ours < (best - expected(logits > 0)) / 2


def test_a_mirrored_image_gives_the_mirrored_mask(unet):
    image = synthetic_lesion(3).image
    mirrored = unet(image[:, ::-1]).mask((640, 480))[:, ::-1]
    assert jaccard(mirrored, unet(image).mask((640, 480))) > 0.99


def test_uncertainty_lies_along_the_border(unet):
    prediction = unet(synthetic_lesion(4).image)
    border = cv2.morphologyEx(as_bytes(prediction.logits > 0), cv2.MORPH_GRADIENT, np.ones((3, 3)))
    assert prediction.uncertainty[border > 0].mean() > 0.8
    assert np.median(prediction.uncertainty) < 0.2


def test_bare_skin_gives_an_empty_mask_and_says_so(workspace):
    skin = np.random.default_rng(0).normal((225, 185, 165), 2, (300, 400, 3)).astype(np.uint8)
    proposal = Proposer(workspace, "unet")(skin, (400, 300))
    assert (proposal.mask.any(), proposal.reason, proposal.confidence) == (False, NO_LESION, 0)


def test_an_enlarged_outline_has_no_staircase():
    y, x = np.mgrid[:256, :256] - 127.5
    mask = enlarge(np.float32(0.5 * (80 - np.hypot(x, y))), (5000, 5000))
    contour = cv2.findContours(as_bytes(mask), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0][0][:, 0]
    radii = np.hypot(*(contour - 2499.5).T)
    assert radii.std() < 1  # a working pixel is 20 of these
    assert radii.mean() == pytest.approx(80 * 5000 / 256, abs=2.5)
