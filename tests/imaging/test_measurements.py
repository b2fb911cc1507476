import cv2
import numpy as np
import pytest

from core.imaging.arrays import as_bytes, resize, resize_mask
from core.imaging.measurements import COLOURS, measure
from core.imaging.synthetic import synthetic_lesion

Y, X = np.mgrid[-200:200, -250:250]


def painted(**regions):
    image = np.full((400, 500, 3), 225, np.uint8)
    for name, region in regions.items():
        image[region] = COLOURS[name.replace("_", " ")]
    return image


def test_an_ellipse_has_its_textbook_measurements():
    mask = (X / 150) ** 2 + (Y / 75) ** 2 < 1
    found = measure(painted(dark_brown=mask), mask)
    perimeter = np.pi * (3 * 225 - np.sqrt(525 * 375))  # Ramanujan's
    assert found.border_irregularity == pytest.approx(
        perimeter**2 / (4 * np.pi**2 * 150 * 75), abs=0.02
    )
    assert (found.diameter, found.area) == pytest.approx((0.6, np.pi * 0.3 * 0.15), rel=0.01)
    assert max(found.shape_asymmetry) < 0.01 and max(found.colour_asymmetry) < 1
    assert [*found.colours] == ["dark brown"] and not found.cut_off


def test_asymmetry_is_found_on_the_right_axis():
    egg = (X / np.where(X > 0, 200, 60)) ** 2 + (Y / 70) ** 2 < 1
    found = measure(painted(black=egg & (Y < 0), red=egg & (Y >= 0)), egg)
    assert found.shape_asymmetry[0] < 0.01 < 0.05 < found.shape_asymmetry[1]
    assert found.colour_asymmetry[0] > 40 > 5 > found.colour_asymmetry[1]
    assert found.colours == pytest.approx({"red": 0.5, "black": 0.5}, abs=0.07)
    assert found.colour_spots["black"][1] < 0.4 < found.colour_spots["red"][1]


@pytest.mark.parametrize("seed", [1, 3, 5])
@pytest.mark.parametrize(("degrees", "side"), [(37, 600), (90, 600), (0, 300), (200, 1200)])
def test_rotation_and_resolution_change_nothing(seed, degrees, side):
    lesion = synthetic_lesion(seed, (600, 600))
    turn = cv2.getRotationMatrix2D((299.5, 299.5), degrees, 1)
    image, mask = (
        cv2.warpAffine(one, turn, (600, 600)) for one in (lesion.image, as_bytes(lesion.mask))
    )
    first = measure(lesion.image, lesion.mask)
    second = measure(resize(image, (side, side)), resize_mask(mask > 127, (side, side)))
    assert second.shape_asymmetry == pytest.approx(first.shape_asymmetry, abs=0.01)
    assert second.colour_asymmetry == pytest.approx(first.colour_asymmetry, abs=0.6)
    for sign in "border_irregularity", "diameter", "area":
        assert getattr(second, sign) == pytest.approx(getattr(first, sign), rel=0.025)
    assert second.colours == pytest.approx(first.colours, abs=0.03)


def test_odd_masks_are_measured_or_declined():
    image = painted()
    assert measure(image, X > 999) is None
    assert measure(image, X < 999).cut_off
    line = measure(image, Y == 0)
    assert line is None or np.isfinite(line.border_irregularity)
