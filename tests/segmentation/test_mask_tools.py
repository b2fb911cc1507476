import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from core.segmentation.mask_tools import TOOLS, apply_tool


def blobs(seed):
    """Some touch the image's edge. At this width a step is 2 pixels."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(60, 600)), 2)
    return (noise > 0) & (np.abs(np.arange(600) - seed % 600) < 60)


@given(st.integers(0, 10_000))
def test_tools_match_scipy(seed):
    mask, disc = blobs(seed), np.hypot(*np.mgrid[-2:3, -2:3]) <= 2
    assert np.array_equal(apply_tool("fill", mask), ndimage.binary_fill_holes(mask))
    assert np.array_equal(apply_tool("grow", mask), ndimage.binary_dilation(mask, disc))
    shrunk = ndimage.binary_erosion(mask, disc, border_value=1)
    assert np.array_equal(apply_tool("shrink", mask), shrunk)
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    largest = apply_tool("largest", mask)
    assert len(np.unique(labels[largest])) == 1
    assert largest.sum() == np.bincount(labels[mask]).max()


def test_smoothing_takes_off_a_spike_and_leaves_a_straight_edge():
    straight = np.tile(np.arange(600) < 300, (100, 1))
    spiked = straight.copy()
    spiked[50, 300:330] = True
    smoothed = apply_tool("smooth", spiked)
    assert not smoothed[:, 301:].any()
    assert np.array_equal(smoothed[:35], straight[:35])


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("value", [False, True])
def test_a_mask_with_no_outline_stays_as_it_is(tool, value):
    assert (apply_tool(tool, np.full((5, 7), value)) == value).all()
