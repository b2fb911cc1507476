import csv
import math

import pytest

from core.imaging.writing import png_bytes
from tests.colour_classifier import colour_classifier, tinted


def test_a_search_on_real_images_learns_and_evaluates_to_the_same_score(
    lesionlab, real_data, tmp_path
):
    for part, count in ("train", 60), ("test", 25):
        for label in "benign", "malignant":
            folder = tmp_path / "slice" / part / label
            folder.mkdir(parents=True)
            for file in sorted((real_data / "benign-malignant" / part / label).iterdir())[:count]:
                (folder / file.name).write_bytes(file.read_bytes())
    lesionlab("import", tmp_path / "slice", "--name", "bm")
    result = lesionlab("search", "bm", "--optimizer", "hho", "--trials", 2)
    assert result["test"]["n"] == 50
    assert result["test"]["accuracy"] > 0.7
    files = "--report", tmp_path / "report.html", "--predictions", tmp_path / "answers.csv"
    again = lesionlab("evaluate", result["model"], "bm", "--against", "classifier", *files)
    paired = again.pop("comparison")
    assert again == result["test"] | {"excluded": 120}
    assert 0 < paired["n"] < 50  # the shipped classifier has learnt copies of the rest
    assert paired["second"]["classes"] == ["benign", "malignant"]
    assert len((tmp_path / "answers.csv").read_text().splitlines()) == 51
    assert f"{again['accuracy']:.1%}" in (tmp_path / "report.html").read_text()
    assert lesionlab("runs")["runs"][0]["trials"] == 2


def test_classify_writes_the_probabilities_of_the_model_in_use(lesionlab, workspace, tmp_path):
    photos, out = tmp_path / "photos", tmp_path / "out.csv"
    for name, colour in ("a/1.png", "red"), ("b/1.png", "blue"), ("b/2.png", "blue"):
        (photos / name).parent.mkdir(parents=True, exist_ok=True)
        (photos / name).write_bytes(png_bytes(tinted(colour)))
    (photos / "broken.png").write_bytes(b"not a picture")
    assert lesionlab("classify", photos, "--out", out)["unfamiliar"] == ["a/1", "b/1", "2"]
    header, *rows = csv.reader(out.read_text().splitlines())
    assert header == ["image", "MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC"]
    assert max(float(value) for row in rows for value in row[1:]) < 0.25

    (tmp_path / "model").write_bytes(colour_classifier().to_bytes())
    lesionlab("models", "import", tmp_path / "model", "colours")
    lesionlab("models", "use", "colours")
    report = lesionlab("classify", photos, "--out", out)
    header, *rows = csv.reader(out.read_text().splitlines())
    assert header == ["image", "red", "blue"]
    sure = 1 / (1 + math.exp(-5 * 102 / 255))
    expected = {"a/1": sure, "b/1": 1 - sure, "2": 1 - sure}
    assert {row[0]: float(row[1]) for row in rows} == pytest.approx(expected, abs=1e-5)
    assert [skipped["file"] for skipped in report["skipped"]] == [str(photos / "broken.png")]

    picture = photos / "a/1.png"
    assert "one of the images" in lesionlab.fails("classify", picture, "--out", picture)
    assert "No image could be read" in lesionlab.fails(
        "classify", photos / "broken.png", "--out", out
    )
    assert len(out.read_text().splitlines()) == 4
