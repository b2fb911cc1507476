import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.imaging.arrays import resize_mask
from core.imaging.run_lengths import RunLengths
from core.imaging.synthetic import synthetic_lesion
from core.segmentation.clicks import Click, apply_click
from core.segmentation.simulated_clicks import jaccard_by_click, simulated_click

LESION = synthetic_lesion(2)


def click_on(mask, clicks, painted=None):
    strokes = None if painted is None else RunLengths.encode(painted)
    return apply_click(LESION.image, RunLengths.encode(mask), clicks, strokes).decode()


def bitten(truth):
    """The lesion less its right-hand third."""
    columns = np.flatnonzero(truth.any(axis=0))
    return truth & (np.arange(truth.shape[1]) < np.percentile(columns, 66))


def test_the_simulated_click_is_deepest_in_the_largest_error():
    truth, mask = np.zeros((2, 40, 40), bool)
    truth[2:9, 2:9] = mask[20:31, 20:31] = True
    assert simulated_click(mask, truth) == Click(25, 25, False)
    assert simulated_click(truth, truth) is None


@settings(max_examples=15)
@given(
    st.lists(st.builds(Click, st.integers(0, 639), st.integers(0, 479), st.booleans()), max_size=4)
)
def test_every_clicked_pixel_ends_as_last_asked(clicks):
    mask = LESION.mask
    for count in range(1, len(clicks) + 1):
        before, mask = mask, click_on(mask, clicks[:count])
        assert (mask[mask != before] == clicks[count - 1].inside).all()
    asked = {(click.y, click.x): click.inside for click in clicks}
    assert {place: mask[place] for place in asked} == asked


@pytest.mark.parametrize("start", [bitten(LESION.mask), np.zeros_like(LESION.mask)])
def test_clicks_mend_a_mask_from_anywhere(start):
    scores = jaccard_by_click(LESION.image, start, LESION.mask, 2)
    assert scores[0] < 0.75 < 0.85 < scores[-1]


def test_an_error_elsewhere_stays_pixel_identical_at_full_size():
    truth = resize_mask(LESION.mask, (4000, 3000))
    speckled = bitten(truth)
    speckled[100:300, 100:300] = np.random.default_rng(0).random((200, 200)) > 0.5
    after = click_on(speckled, [simulated_click(bitten(truth), truth)])
    assert after.sum() > speckled.sum() * 1.1
    assert np.array_equal(after[:400, :400], speckled[:400, :400])


def test_a_click_elsewhere_leaves_brush_work_alone():
    start = bitten(LESION.mask)
    click = simulated_click(start, LESION.mask)
    erased = cv2.circle(np.zeros(start.shape, np.uint8), (click.x, click.y + 25), 8, 1, -1) > 0
    assert click_on(start, [click])[erased].any()
    assert not click_on(start, [click], erased)[erased].any()
    assert click_on(start, [Click(click.x, click.y + 25, True)], erased)[erased].all()
