import cv2
import numpy as np
import pytest

from core.evaluation.mask_scores import jaccard
from core.imaging.arrays import as_bytes, size_of
from core.imaging.synthetic import synthetic_lesion
from core.parallel import in_parallel
from core.segmentation.unet import enlarge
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
