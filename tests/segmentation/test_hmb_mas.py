from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage import draw, filters

from core.evaluation.mask_scores import jaccard
from core.segmentation.hmb_mas import PUBLISHED, REFINED, region_of_interest, segment


def disc(radius, centre=(128, 128)):
    mask = np.zeros((256, 256), bool)
    mask[draw.disk(centre, radius, shape=mask.shape)] = True
    return mask


def photograph(mask, lesion=(90, 60, 50), skin=(220, 180, 160)):
    return np.where(mask[..., None], lesion, skin).astype(np.uint8)


@pytest.mark.parametrize("radius", [50, 100])
def test_a_disc_is_found_and_filled(radius):
    outcome = segment(photograph(disc(radius)))
    assert outcome.failure is None
    assert jaccard(outcome.region, disc(radius)) > 0.95


def test_the_area_rule_gives_its_reason():
    assert "under the 5%" in segment(photograph(disc(20))).failure


def test_exactly_the_least_area_passes():
    image = photograph(disc(40))
    percent = segment(image).percent
    assert segment(image, replace(PUBLISHED, least_percent=percent)).failure is None
    assert segment(image, replace(PUBLISHED, least_percent=percent + 0.001)).failure


@pytest.mark.parametrize("settings", [PUBLISHED, REFINED])
@pytest.mark.parametrize("level", [0, 130, 255])
def test_a_flat_image_has_no_mask(settings, level):
    assert "No region" in segment(np.full((90, 120, 3), level, np.uint8), settings).failure


def test_the_threshold_is_scikit_images_local_one():
    rng = np.random.default_rng(0)
    outcome = segment(cv2.resize(rng.integers(0, 255, (9, 9, 3), np.uint8), (256, 256)))
    grey = outcome.pictures["blur"]
    level = filters.threshold_local(grey.astype(float), 125, offset=3, mode="nearest", param=19.1)
    assert np.mean((grey <= level) == (outcome.pictures["threshold"] > 0)) > 0.985


def test_the_region_of_interest_is_stretched_and_black_outside():
    roi = region_of_interest(photograph(disc(50)), disc(50))
    assert not roi[~disc(50)].any()
    assert roi[128, 128].tolist() == [60, 15, 0]


def hairy(mask):
    image = photograph(mask)
    for x in range(0, 120, 6):
        cv2.line(image, (x + 60, 0), (x + 60, 255), (30, 20, 20), 2)
    return image


CASES = {
    "hair_suppression": (hairy(disc(45)), disc(45)),
    "field_of_view": (photograph(disc(40)) * disc(122)[..., None], disc(40)),
    "colour_distance": (photograph(disc(50), (250, 162, 170)), disc(50)),
    "central_region": (photograph(disc(35) | disc(45, (45, 45))), disc(35)),
    "no_area_rule": (photograph(disc(20)), disc(20)),
}


@pytest.mark.parametrize("switch", CASES)
def test_each_refinement_mends_its_own_failure(switch):
    image, truth = CASES[switch]

    def score(settings):
        outcome = segment(image, settings)
        return 0 if outcome.failure else jaccard(outcome.region, truth)

    start = replace(PUBLISHED, iterations=1)
    assert score(start) < 0.7
    assert score(replace(start, **{switch: True})) > 0.85


def test_a_global_threshold_leaves_no_hollow():
    image = photograph(disc(110))
    assert not segment(image).pictures["threshold"][128, 128]
    assert segment(image, replace(PUBLISHED, global_threshold=True)).pictures["threshold"][128, 128]
