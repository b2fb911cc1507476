import numpy as np
import PIL.Image
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from core.imaging.run_lengths import RunLengths

masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12))


@given(masks)
def test_a_mask_survives_storage(mask):
    runs = RunLengths.from_bytes(RunLengths.encode(mask).to_bytes())
    assert np.array_equal(runs.decode(), mask)
    assert runs.area == mask.sum()


def test_runs_start_with_background():
    assert RunLengths.encode(np.array([[1, 1, 0], [0, 0, 1]], bool)).lengths.tolist() == [
        0,
        2,
        3,
        1,
    ]


def test_another_size_is_nearest_neighbour():
    mask = np.random.default_rng(0).random((45, 63)) > 0.5
    expected = np.array(PIL.Image.fromarray(mask).resize((21, 9), PIL.Image.Resampling.NEAREST))
    assert np.array_equal(RunLengths.encode(mask).decode((21, 9)), expected)
