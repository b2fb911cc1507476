import csv
from io import BytesIO
from tempfile import TemporaryDirectory

import numpy as np
import PIL.Image
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools.coco import COCO

from core.datasets.exporting import export_dataset, export_zip
from core.datasets.importing import import_path, import_uploads
from core.errors import UserError
from core.workspace import Workspace
from tests.datasets.files import dicom, encoded, exif, lesion, mask, photo

FORMATS = "isic", "coco", "cvat"


def contents(workspace, dataset, name):
    return {
        name(i): (
            i.label,
            i.split,
            i.size,
            i.mask_id and workspace.masks.pixels(i.mask_id).tobytes(),
        )
        for i in workspace.images.of(dataset.id)
    }


def assert_same(workspace, dataset, report):
    assert not report.skipped and not report.labels_without_image
    back = contents(workspace, report.dataset, lambda image: image.metadata["original_name"])
    assert back == contents(workspace, dataset, lambda image: image.name)


@pytest.fixture
def dataset(workspace, bring):
    report, images = bring(
        {
            "train/=1+1/1.jpg": photo(0, exif=exif(), comment="SECRET", xmp=b"SECRET") + b"SECRET",
            "train/=1+1/1_mask.png": mask(0),
            "test/痣: b/1.jpg": photo(1, exif=exif(6)),
            "test/痣: b/1_mask.png": mask(1),
            "train/=cmd.dcm": dicom(lesion(2).image, "RGB"),
            "train/a.png": photo(3, "PNG", exif=exif()),
            "train/a.heic": photo(4, "HEIF", exif=exif(8)),
            "l.csv": "image,patient_id,age\na.png,P1,40",
        }
    )
    edited = workspace.masks.add(images["train/a.png"].id, lesion(9).mask, "person", "Ann")
    workspace.masks.review(images["train/a.png"].id, edited, "accepted", "Ann", "fine")
    return report.dataset


@pytest.mark.parametrize("format", FORMATS)
def test_export_is_private_and_imports_back_whole(workspace, dataset, tmp_path, format):
    export_dataset(workspace, dataset, format, out := tmp_path / "out")
    assert_same(workspace, dataset, import_path(workspace, "back", out))
    for path in (path for path in out.rglob("*") if path.is_file()):
        assert b"SECRET" not in path.read_bytes()
        assert path.suffix not in (".jpg", ".png") or not PIL.Image.open(path).getexif()
    rows = list(csv.DictReader((out / "labels.csv").read_text("utf-8-sig").splitlines()))
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    (row,) = (row for row in rows if row["review"] == "accepted")
    assert [row[key] for key in ("mask_source", "reviewer", "patient_id", "age")] == [
        "accepted",
        "Ann",
        "P1",
        "40",
    ]
    with pytest.raises(UserError, match="already exists"):
        export_dataset(workspace, dataset, format, out)


def test_a_plain_jpeg_is_not_recompressed(workspace, bring, tmp_path):
    files = {
        "a.jpg": photo(0, exif=exif()),
        "b.jpg": photo(1, progressive=True, restart_marker_rows=1),
    }
    export_dataset(workspace, bring(files)[0].dataset, "isic", tmp_path / "out")
    for name, data in files.items():
        assert np.array_equal(
            PIL.Image.open(tmp_path / "out/images" / name), PIL.Image.open(BytesIO(data))
        )


def test_pycocotools_reads_the_export(workspace, dataset, tmp_path):
    export_dataset(workspace, dataset, "coco", tmp_path / "out/set.json")
    coco = COCO(tmp_path / "out/set.json")
    assert (len(coco.imgs), len(coco.anns)) == (5, 3)
    for annotation in coco.anns.values():
        image, entry = (
            workspace.images.get(annotation["image_id"]),
            coco.imgs[annotation["image_id"]],
        )
        expected = workspace.masks.pixels(image.mask_id)
        rows, columns = np.nonzero(expected)
        assert np.array_equal(coco.annToMask(annotation), expected)
        assert annotation["area"] == expected.sum()
        assert annotation["bbox"] == [
            columns.min(),
            rows.min(),
            np.ptp(columns) + 1,
            np.ptp(rows) + 1,
        ]
        assert coco.cats[annotation["category_id"]]["name"] == (image.label or "lesion")
        assert PIL.Image.open(tmp_path / "out" / entry["file_name"]).size == (
            entry["width"],
            entry["height"],
        )


LABELS = st.sampled_from(
    [None, "NA", "1.0", "-x", "'=", "lesion", "background", "# a", 'a;"b",c', "<b>é</b>"]
)
STEMS = st.sampled_from(
    ["a", "A", "01", "1", "a_mask", "a_lesion", "a.jpg", "# b", "x?", "image", "t/a"]
)


@settings(max_examples=30, phases=[Phase.generate])
@given(
    st.sampled_from(FORMATS),
    st.dictionaries(STEMS, st.tuples(LABELS, st.none() | arrays(bool, (6, 8))), min_size=1),
)
def test_any_names_labels_and_masks_survive_the_round_trip(format, wanted):
    with TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        dataset = workspace.datasets.ensure("set", synthetic=True)
        for seed, (stem, (label, outline)) in enumerate(wanted.items()):
            data = encoded(lesion(seed).image[30:66:6, 40:88:6], "PNG" if seed % 2 else "JPEG")
            image = workspace.images.add(dataset.id, f"{stem}.jpg", data, label)
            if outline is not None:
                workspace.masks.add(image.id, outline, "model", "any")
        report = import_uploads(
            workspace, "back", [("x.zip", export_zip(workspace, dataset, format))]
        )
        assert_same(workspace, dataset, report)
        assert report.dataset.synthetic
