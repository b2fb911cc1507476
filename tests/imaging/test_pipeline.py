import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError
from core.imaging import filters
from core.imaging.augmentation import BALANCING
from core.imaging.comparing import fidelity
from core.imaging.operations import OPERATIONS
from core.imaging.pipeline import WORKING_SIDES, Pipeline, Step
from core.imaging.reading import read_image
from core.imaging.spoiling import DAMAGE, spoiled
from core.imaging.synthetic import synthetic_lesion
from core.imaging.writing import jpeg_bytes
from core.workflows.preprocessing import source_of, stage

Y, X = np.mgrid[:224, :224]
DISC = np.uint8(200 - 110 / (1 + np.exp((np.hypot(X - 112, Y - 112) - 60) / 4)))[..., None].repeat(
    3, 2
)


@st.composite
def steps(draw):
    name = draw(st.sampled_from(list(OPERATIONS)))
    values = {key: draw(st.floats(p.low, p.high)) for key, p in OPERATIONS[name].parameters.items()}
    return Step.of(name, draw(st.booleans()), **values)


@given(st.lists(steps(), max_size=5), st.sampled_from(WORKING_SIDES))
def test_a_pipeline_comes_back_from_its_text(some, side):
    pipeline = Pipeline(tuple(some), side)
    assert Pipeline.parse(str(pipeline)) == pipeline


@given(steps(), st.sampled_from([(1, 1), (1, 40), (33, 21)]), st.sampled_from([1, 256]))
def test_any_step_takes_any_image(step, shape, levels):
    image = np.random.default_rng(0).integers(levels, size=(*shape, 3), dtype=np.uint8)
    kept, result = image.copy(), step(image)
    assert (result.shape, result.dtype) == (image.shape, np.uint8) and np.array_equal(image, kept)


@pytest.mark.parametrize(
    "text",
    ["blur", "median:width=99", "median:size=3", "median:width=nan", "gamma:x", "wiener;" * 13],
)
def test_a_bad_text_is_refused(text):
    with pytest.raises(UserError):
        Pipeline.parse(text)


def test_the_python_gives_the_pixels_of_the_preview(workspace, tmp_path):
    data = jpeg_bytes(synthetic_lesion(1, (1700, 1300)).image)
    (tmp_path / "lesion.jpg").write_bytes(data)
    pipeline = Pipeline.parse("224;hair-black-hat;!gamma;clahe:tiles=4;wiener;robust")
    subprocess.run([sys.executable, "-c", pipeline.python()], cwd=tmp_path, check=True)
    image = workspace.images.add(workspace.datasets.ensure("set").id, "lesion.jpg", data)
    preview = stage(source_of(workspace, image, pipeline.side, {}), pipeline.active)
    assert np.array_equal(read_image(tmp_path / "preprocessed.png")[0], preview)


def test_wiener_removes_over_half_of_the_noise():
    noisy = spoiled(DISC, {"Noise": 0.25})
    before, after = (
        np.mean((one - DISC.astype(float)) ** 2) for one in (noisy, filters.wiener(noisy))
    )
    assert before == pytest.approx(100, rel=0.05) and after < before / 2


def test_the_laplacian_finds_hair_and_not_a_soft_border():
    hair = np.zeros((224, 224), np.uint8)
    for width, line in (1, [(5, 20), (200, 190)]), (2, [(30, 210), (190, 10)]):
        cv2.line(hair, *line, 255, width)
    assert (
        filters.laplacian_hair(np.where(hair[..., None], np.uint8(30), DISC))[hair > 0].mean()
        > 0.95 * 255
    )
    assert filters.laplacian_hair(DISC).mean() < 0.01 * 255


@pytest.mark.parametrize(
    ("damage", "repair"),
    [
        ("Hair", "hair-black-hat"),
        ("Hair", "hair-laplacian"),
        ("Noise", "non-local-means"),
        ("Noise", "median"),
        ("Noise", "gaussian"),
        ("Colour cast", "shades-of-gray"),
    ],
)
def test_the_right_step_repairs_each_damage(damage, repair):
    spoilt = spoiled(DISC, {damage: 0.3})
    assert fidelity(DISC, Step.of(repair)(spoilt))[0] > fidelity(DISC, spoilt)[0] + 4


@pytest.mark.parametrize("damage", DAMAGE)
def test_more_damage_is_further_from_the_original(damage):
    image = synthetic_lesion(0, (200, 150)).image
    none, some, much = (fidelity(image, spoiled(image, {damage: a}))[0] for a in (0, 0.3, 1))
    assert none is None and some > much


def test_the_mask_follows_the_augmentation():
    image = np.roll(DISC, 30, axis=1)
    for seed in range(5):
        varied, moved = BALANCING.apply_with_mask(image, image[..., 0] < 145, seed)
        dark = varied[..., 0] < np.mean([varied.min(), varied.max()])
        assert (dark & moved).sum() / (dark | moved).sum() > 0.95
