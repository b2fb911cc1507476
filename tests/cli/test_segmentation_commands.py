import signal
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest

from core.imaging.synthetic import synthetic_lesion
from core.paths import ROOT
from tests.runs.test_supervisor import eventually


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(pixels).save(path, **options)
    return path


def test_help_imports_nothing_heavy():
    script = "import sys, core.cli; print({'numpy', 'cv2', 'streamlit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"set()"


def test_masks_are_upright_full_size_and_never_overwrite_each_other(lesionlab, tmp_path):
    lesion, sideways = synthetic_lesion(0, (900, 600)), PIL.Image.Exif()
    sideways[0x0112] = 6
    save(tmp_path / "in/a/x.jpg", np.rot90(lesion.image), exif=sideways)
    save(tmp_path / "in/b/x.png", lesion.image)
    (tmp_path / "in/broken.jpg").write_bytes(b"not a picture")
    report = lesionlab("segment", tmp_path / "in", "--out", tmp_path / "out")
    assert (report["written"], len(report["skipped"])) == (2, 1)
    for folder in "ab":
        mask = np.array(PIL.Image.open(tmp_path / "out" / folder / "x_segmentation.png"))
        assert set(np.unique(mask)) == {0, 255}
        assert np.mean((mask > 0) == lesion.mask) > 0.95


def test_clicks_are_replayed(lesionlab, tmp_path):
    image = save(tmp_path / "x.png", synthetic_lesion(0).image)
    clicks = tmp_path / "clicks.csv"
    clicks.write_text("\ufeffImage;X;Y;Inside\r\nx;30;40;1\r\nx;320;240;0\r\n", "utf-8")
    lesionlab("segment", image, "--out", tmp_path / "out", "--clicks", clicks)
    mask = np.array(PIL.Image.open(tmp_path / "out/x_segmentation.png"))
    assert (mask[40, 30], mask[240, 320]) == (255, 0)
    for row, message in ("x,900,1,1", "outside"), ("x,1,1,maybe", "Click 1"), ("y,1,1,1", "'y'"):
        clicks.write_text(f"image,x,y,inside\n{row}\n")
        assert message in lesionlab.fails("segment", image, "--out", tmp_path, "--clicks", clicks)


def test_score_rescales_and_counts_a_missing_mask_as_zero(lesionlab, tmp_path):
    half = np.repeat([[255, 0]], 10, axis=0).repeat(10, axis=1).astype(np.uint8)
    save(tmp_path / "truth/a_segmentation.png", half)
    save(tmp_path / "truth/b_segmentation.png", half)
    save(tmp_path / "made/a_segmentation.png", np.full((5, 10), 255, np.uint8))
    scores = lesionlab("score", tmp_path / "made", tmp_path / "truth")
    expected = {"n": 2, "missing": 1, "jaccard": 0.25, "dice": 1 / 3, "thresholded_jaccard": 0}
    assert {key: scores[key] for key in expected} == pytest.approx(expected)
    save(tmp_path / "made/b_segmentation.png", half.T)
    assert "b_segmentation.png is 10×20" in lesionlab.fails(
        "score", tmp_path / "made", tmp_path / "truth"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["segment", "absent.jpg", "--out", "x"], "absent.jpg"),
        (["segment", "assets", "--out", "x", "--model", "best"], "No model is named 'best'"),
        (["score", "absent", "assets"], "absent"),
        (["train", "x", "--recipe", "resnet"], "swin-unet"),
        (["train", "x", "--recipe", "vnet", "--backbone", "vgg19"], "takes no backbone"),
        (["train", "x", "--recipe", "unet"], "No dataset is named 'x'"),
        (["runs", "cancel", "7"], "no run 7"),
    ],
)
def test_a_mistake_gets_one_line(lesionlab, arguments, cause):
    assert cause in lesionlab.fails(*arguments)


def test_training_resumes_after_ctrl_c(lesionlab, workspace, add_synthetic):
    add_synthetic(30)
    options = "--recipe", "vnet", "--width", 0.25, "--size", 32, "--epochs", 25
    command = lesionlab.start("train", "toy", *options)
    eventually(lambda: len(workspace.runs.steps(1)) >= 2)
    command.send_signal(signal.SIGINT)
    assert "lesionlab runs resume 1" in command.communicate()[1]
    before = workspace.runs.steps(1)
    result = lesionlab("runs", "resume", 1)
    steps = workspace.runs.steps(1)
    assert (steps[: len(before)], len(steps)) == (before, 25)
    assert steps[len(before)]["loss"] < steps[0]["loss"]
    assert result["test"]["n"] == 6
    assert result["test"]["jaccard"] > 0.5


@pytest.mark.parametrize(
    ("method", "least", "most"),
    [("unet", 0.77, 1), ("hmb-mas", 0.23, 0.25), ("hmb-mas-refined", 0.69, 1)],
)
def test_scores_on_isic_2017(lesionlab, real_data, tmp_path, method, least, most):
    test = real_data / "isic2017" / "test"
    lesionlab("segment", test / "images", "--out", tmp_path / "out", "--method", method)
    scores = lesionlab("score", tmp_path / "out", test / "masks")
    assert scores["n"] == 600
    assert least <= scores["jaccard"] <= most


def test_segment_replaces_or_removes_its_own_masks_and_no_others(lesionlab, tmp_path):
    image, mask = (
        save(tmp_path / "x.png", synthetic_lesion(0).image),
        tmp_path / "x_segmentation.png",
    )
    lesionlab("segment", image, "--out", tmp_path, "--method", "hmb-mas-refined")
    assert np.array(PIL.Image.open(mask)).any()
    save(image, np.full((60, 80, 3), 200, np.uint8))
    assert lesionlab("segment", image, "--out", tmp_path, "--method", "hmb-mas")["skipped"]
    assert not mask.exists()
    experts = save(mask, np.eye(60, 80, dtype=bool)).read_bytes()
    assert "would be lost" in lesionlab.fails("segment", image, "--out", tmp_path)
    assert mask.read_bytes() == experts


def test_score_gives_what_the_official_package_does(lesionlab, tmp_path):
    y, x = np.ogrid[:40, :60]
    for n, name in enumerate(["back", "leg", "neck", "arm_lesion"]):
        save(tmp_path / f"made/{name}_segmentation.png", np.hypot(x - 30 - 3 * n, y - 20) < 12)
        save(tmp_path / f"truth/{name}.png", np.hypot(x - 29, y - 19) < 14 - n)
    # From isic-challenge-scoring 5.6.0, on these masks.
    official = {"jaccard": 0.5287660, "thresholded_jaccard": 0.1793924, "dice": 0.6758559}
    official |= {"accuracy": 0.8808333, "sensitivity": 0.6409887, "specificity": 0.9397962, "n": 4}
    scores = lesionlab("score", tmp_path / "made", tmp_path / "truth")
    assert {key: scores[key] for key in official} == pytest.approx(official)
