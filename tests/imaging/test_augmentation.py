import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.imaging.augmentation import Augmentation, balancing_copies, blended, oriented

IMAGE = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)


def draws(augmentation, image, count=200):
    rng = np.random.default_rng(0)
    return [augmentation.apply(image, rng) for _ in range(count)]


def spot_offsets(augmentation):
    """Where a spot 20 pixels right of the centre lands."""
    image = np.zeros((101, 101, 3), np.uint8)
    image[50, 70] = 255
    peaks = [np.divmod(drawn[..., 0].argmax(), 101)[::-1] for drawn in draws(augmentation, image)]
    return (np.array(peaks) - 50).T


def test_no_amounts_change_nothing():
    assert np.array_equal(draws(Augmentation(), IMAGE, 1)[0], IMAGE)


def test_a_flip_mirrors_exactly_about_its_own_axis():
    seen = {drawn.tobytes() for drawn in draws(Augmentation(horizontal_flip=True), IMAGE)}
    assert seen == {IMAGE.tobytes(), IMAGE[:, ::-1].tobytes()}


def test_rotation_is_in_degrees_about_the_centre():
    x, y = spot_offsets(Augmentation(rotation=30))
    assert np.allclose(np.hypot(x, y), 20, atol=1)
    assert (y.min(), y.max()) == (-10, 10)


def test_shifts_are_shares_of_the_size():
    x, y = spot_offsets(Augmentation(width_shift=0.1))
    assert (x.min(), x.max(), abs(y).max()) == (10, 30, 0)


def test_brightness_is_drawn_between_its_ends_and_saturates():
    grey = np.full((4, 4, 3), 200, np.uint8)
    darker, lighter = (np.array(draws(Augmentation(brightness=(1, b)), grey)) for b in (0.5, 2))
    assert 100 <= darker.min() < 105 and darker.max() <= 200 <= lighter.min()
    assert lighter.max() == 255


@given(st.lists(st.integers(0, 3), min_size=1, max_size=50))
def test_copies_raise_every_class_to_the_largest(labels):
    labels = np.array(labels)
    after = np.concatenate([labels, labels[balancing_copies(labels, np.random.default_rng(0))]])
    assert set(np.unique_counts(after).counts) == {np.bincount(labels).max()}


def test_the_eight_orientations_differ_and_the_first_is_upright():
    square = IMAGE[None, :, :12]
    assert len({oriented(square, view).tobytes() for view in range(8)}) == 8
    assert np.array_equal(oriented(square, 0), square)


def test_blended_images_and_targets_are_in_the_same_proportions():
    levels = np.array([0, 60, 120, 240], np.uint8)
    images = np.ascontiguousarray(np.broadcast_to(levels[:, None, None, None], (4, 2, 2, 3)))
    pixels, targets = blended(images, np.eye(4), 1, np.random.default_rng(0))
    assert np.abs(pixels[:, 0, 0, 0] - targets @ levels).max() <= 0.5
    assert np.allclose(targets.sum(axis=1), 1) and ((targets > 0).sum(axis=1) == 2).all()
