import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from pycocotools import mask as coco_masks

from core.datasets import sources
from core.datasets.editing import relabel
from core.datasets.importing import import_path, import_uploads
from core.datasets.inputs import image_files, mask_files, mask_pairs
from core.errors import UserError
from tests.datasets.files import dicom, encoded, exif, lesion, mask, photo, write, zipped


def reasons(report):
    return {skipped.file: skipped.reason for skipped in report.skipped}


def has_mask(workspace, image, expected):
    return np.array_equal(workspace.masks.pixels(image.reference_id), expected)


@pytest.mark.parametrize(
    "layout",
    [
        {"mel/1.jpg": ("mel", None), "Ünï 痣/1.JPG": ("Ünï 痣", None)},
        {
            "d/train/a/1.jpg": ("a", "train"),
            "d/valid/b/1.jpg": ("b", "val"),
            "d/Test/a/1.jpg": ("a", "test"),
        },
        {"a/train/1.jpg": ("a", "train"), "b/test/1.jpg": ("b", "test")},
        {
            "ISIC-2017_Training_Data/1.jpg": (None, "train"),
            "ISIC-2017_Test_v2_Data/2.jpg": (None, "test"),
        },
        {
            "HAM10000_images_part_1/1.jpg": (None, None),
            "HAM10000_images_part_2/2.jpg": (None, None),
        },
        {"DCIM/100APPLE/1.jpg": (None, None), "DCIM/101APPLE/2.jpg": (None, None)},
        {"melanoma_study/1.jpg": (None, None), "melanoma_study/2.jpg": (None, None)},
        {"melanoma/1.jpg": ("melanoma", None), "melanoma/2.jpg": ("melanoma", None)},
        {"nevus/anna/1.jpg": ("nevus", None), "melanoma/ben/1.jpg": ("melanoma", None)},
        {"train/0/1.jpg": ("0", "train"), "test/1/1.jpg": ("1", "test")},
        {
            "train/Benign/1.jpg": ("Benign", "train"),
            "train/Benign/2.jpg": ("Benign", "train"),
            "test/benign/1.jpg": ("Benign", "test"),
        },
        {
            "Segmentation study/arm_lesion.jpg": (None, None),
            "Segmentation study/arm.jpg": (None, None),
        },
    ],
)
def test_folders_give_class_and_split(bring, layout):
    report, images = bring({name: photo(seed) for seed, name in enumerate(layout)})
    assert {name: (image.label, image.split) for name, image in images.items()} == layout
    assert not report.skipped


@pytest.mark.parametrize(
    ("image", "outline"),
    [
        ("{}.jpg", "{}_segmentation.png"),
        ("Data/{}.JPG", "GroundTruth/{}_Segmentation.PNG"),
        ("{}.jpg", "{}_mask.png"),
        ("images/{}.jpg", "masks/{}.png"),
        ("images/{}.jpg", "masks/{}.jpg.png"),
        ("{}/images/1.jpg", "{}/masks/1.png"),
        ("images/{}/1.jpg", "masks/{}/1.png"),
        ("PH2/{0}/{0}_Dermoscopic_Image/{0}.bmp", "PH2/{0}/{0}_lesion/{0}_lesion.bmp"),
    ],
)
@pytest.mark.parametrize("names", [("IMD002", "IMD003"), ("train", "test")])
def test_masks_find_their_own_images(workspace, bring, image, outline, names):
    files = {image.format(name): photo(seed) for seed, name in enumerate(names)}
    report, images = bring(files | {outline.format(n): mask(seed) for seed, n in enumerate(names)})
    assert set(images) == set(files) and not report.skipped
    for seed, name in enumerate(files):
        assert has_mask(workspace, images[name], lesion(seed).mask)
        assert images[name].label is None


def test_junk_is_passed_over_and_bad_files_are_named(bring):
    junk = ["__MACOSX/._a.jpg", ".DS_Store", "Thumbs.db", "a_superpixels.png", "IMD002_roi/R1.bmp"]
    report, images = bring(
        dict.fromkeys(junk, photo(9))
        | {
            "a.jpg": photo(0),
            "cut.jpg": photo(1)[:700],
            "notes.txt": "hello",
            "b_mask.png": mask(2),
        }
        | {"1.2.840.5": dicom(lesion(3).image, "JPEG"), "x.json": "[]", "old.zip": b"PK"}
    )
    assert set(images) == {"a.jpg", "1.2.840.5"}
    assert set(reasons(report)) == {"cut.jpg", "notes.txt", "b_mask.png", "x.json", "old.zip"}
    assert report.masks_without_image == ["b_mask.png"]


def test_a_mask_is_never_given_to_a_namesake_elsewhere(bring):
    report, images = bring(
        {
            "a/1.jpg": photo(0),
            "b/1.jpg": photo(1),
            "b/2.jpg": photo(2),
            "masks/1.png": mask(0),
            "masks/a/2.png": mask(3),
        }
    )
    assert not any(image.mask_id for image in images.values())
    assert "a/1.jpg or b/1.jpg" in reasons(report)["masks/1.png"]


def test_a_mask_is_rescaled_or_refused_by_its_shape(workspace, bring):
    large = encoded(lesion(0).mask.repeat(3, 0).repeat(3, 1), "PNG")
    square = encoded(lesion(1).mask[:, :96], "PNG")
    report, images = bring(
        {"a.jpg": photo(0), "a_mask.png": large, "b.jpg": photo(1), "b_mask.png": square}
    )
    assert has_mask(workspace, images["a.jpg"], lesion(0).mask)
    assert images["b.jpg"].mask_id is None
    assert "96×96" in reasons(report)["b_mask.png"]


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "TIFF"])
def test_masks_of_rotated_photos(workspace, bring, kind):
    stored, upright = lesion(1).mask, np.rot90(lesion(1).mask, -1)
    turned, upturned = photo(1, kind, exif=exif(6)), photo(1, kind, exif=exif(3))
    _, images = bring(
        {
            "a.jpg": turned,
            "a_mask.png": encoded(upright, "PNG"),
            "b.jpg": turned,
            "b_mask.png": mask(1),
        }
        | {"c.jpg": upturned, "c_mask.png": mask(1)}
    )
    assert has_mask(workspace, images["a.jpg"], upright)
    assert has_mask(workspace, images["b.jpg"], upright)
    assert has_mask(workspace, images["c.jpg"], stored)


def test_coco_polygons_and_both_run_length_forms(workspace, bring):
    packed = coco_masks.encode(np.asfortranarray(lesion(1).mask, np.uint8))["counts"].decode()
    shapes = [
        [[10, 20, 50, 20, 50, 60, 10, 60]],
        {"size": [96, 128], "counts": packed},
        {"size": [96, 128], "counts": [96 * 2, 96, 96 * 125]},
        {"size": [96, 128], "counts": [5]},
    ]
    document = {
        "images": [
            {"id": n, "file_name": f"{n}.jpg", "width": 128, "height": 96} for n in range(4)
        ],
        "categories": [{"id": 1, "name": "nevus"}, {"id": 2, "name": "lesion"}],
        "annotations": [
            {"image_id": n, "category_id": 1 + n % 2, "segmentation": s}
            for n, s in enumerate(shapes)
        ],
    }
    report, images = bring(
        {f"{n}.jpg": photo(n) for n in range(4)} | {"a.json": json.dumps(document)}
    )
    box, stripe = np.zeros((2, 96, 128), bool)
    box[20:60, 10:50] = stripe[:, 2] = True
    for number, expected in enumerate([box, lesion(1).mask, stripe]):
        assert has_mask(workspace, images[f"{number}.jpg"], expected)
    assert [images[f"{n}.jpg"].label for n in range(2)] == ["nevus", None]
    assert "malformed" in reasons(report)["a.json: 3.jpg"]


def test_cvat_masks_join_images_that_came_earlier(workspace, bring):
    bring({"a.jpg": photo(0), "b.jpg": photo(1)})
    coloured = np.where(lesion(0).mask[..., None], (10, 10, 128), (0, 128, 0)).astype(np.uint8)
    report, images = bring(
        {
            "labelmap.txt": "# label:color_rgb\nbackground:0,128,0::\nmole:10,10,128::",
            "ImageSets/Segmentation/default.txt": "a\nb\n",
            "SegmentationClass/a.png": encoded(coloured, "PNG"),
            "SegmentationClass/b.png": encoded(np.full((96, 128, 3), (0, 128, 0), np.uint8), "PNG"),
            "SegmentationObject/a.png": mask(5),
        }
    )
    assert has_mask(workspace, images["a.jpg"], lesion(0).mask)
    assert (images["a.jpg"].label, images["b.jpg"].mask_id, report.skipped) == ("mole", None, [])


def test_repeating_doubles_nothing_and_keeps_a_relabelling(workspace, bring):
    files = {"a/1.jpg": photo(0), "b/1.jpg": photo(1), "b/1_mask.png": mask(1)}
    first, images = bring(files)
    relabel(workspace, first.dataset.id, [images["a/1.jpg"].id], "B")
    wrapped = zipped({f"download/{name}": data for name, data in files.items()})
    for again in bring(files)[0], import_uploads(workspace, "set", [("x.zip", wrapped)]):
        assert (again.added, again.masks_added, again.image_ids) == (0, 0, first.image_ids)
    assert workspace.gallery.summary(first.dataset.id).classes == {"b": 2}
    assert len(workspace.masks.versions(images["b/1.jpg"].id)) == 1


def test_nothing_earlier_is_overwritten(workspace, bring):
    bring({"1.jpg": photo(0), "1_mask.png": mask(0)})
    for _ in range(2):
        _, images = bring({"1.jpg": photo(1), "1_mask.png": mask(1)})
    assert list(images) == ["1.jpg", "1 (2).jpg"]
    assert has_mask(workspace, images["1 (2).jpg"], lesion(1).mask)
    report, images = bring({"1_mask.png": mask(2)})
    assert has_mask(workspace, images["1.jpg"], lesion(0).mask)
    assert "history" in reasons(report)["1_mask.png"]
    assert len(workspace.masks.versions(images["1.jpg"].id)) == 2


@pytest.mark.parametrize(
    "order", [("train", "test"), ("test", "train"), ("test", None), (None, "test")]
)
def test_a_source_named_for_a_part_is_that_part_once_there_are_others(workspace, tmp_path, order):
    for seed, part in enumerate(part or "photos" for part in order):
        files = {"a/1.jpg": photo(seed)}
        from_folder = import_path(workspace, "folders", write(tmp_path / part, files))
        for report in (
            from_folder,
            import_uploads(workspace, "zips", [(f"{part}.zip", zipped(files))]),
        ):
            splits = tuple(image.split for image in workspace.images.of(report.dataset.id))
            assert splits == (order if seed else (None,))


def test_a_prediction_finds_its_truth_though_its_namesake_is_missing(tmp_path):
    write(tmp_path, dict.fromkeys(["true/a/1.png", "true/b/1.png", "out/a/1_seg.png"], mask(0)))
    pairs = mask_pairs(tmp_path / "out", tmp_path / "true")
    assert [predicted for predicted, _ in pairs] == [tmp_path / "out/a/1_seg.png", None]


def test_numbered_names_come_in_by_number(workspace, tmp_path):
    files = {f"{number}.jpg": photo(number) for number in (10, 2, 1)}
    from_folder = import_path(workspace, "folder", write(tmp_path / "in", files))
    for report in from_folder, import_uploads(workspace, "zip", [("x.zip", zipped(files))]):
        assert [image.stem for image in workspace.images.of(report.dataset.id)] == ["1", "2", "10"]


def test_archive_entries_that_leave_their_folder_are_refused(workspace):
    outside = ["../a.jpg", "/b.jpg", "x/../../c.jpg", "..\\d.jpg", "C:/e.jpg"]
    data = zipped(dict.fromkeys([*outside, "痣.jpg"], photo(0)))
    report = import_uploads(workspace, "set", [("x.zip", data)])
    assert [image.name for image in workspace.images.of(report.dataset.id)] == ["痣.jpg"]
    assert ["leaves" in reason for reason in reasons(report).values()] == [True] * 5


def test_archives_past_a_limit_change_nothing(workspace, tmp_path, monkeypatch):
    path = write(tmp_path, {"x.zip": zipped({"a.jpg": photo(0), "b.jpg": bytes(10**7)})}) / "x.zip"
    with monkeypatch.context() as patch, pytest.raises(UserError, match="past the limit"):
        patch.setattr(sources, "GB", 10**6)
        import_path(workspace, "set", path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    with pytest.raises(UserError, match="free"):
        import_path(workspace, "set", path)
    assert not workspace.datasets.all()


def test_deleting_frees_only_files_that_nothing_else_uses(workspace, bring):
    first, _ = bring({"a.jpg": photo(0), "b.jpg": encoded(lesion(1).image.repeat(5, 1))})
    _, kept = bring({"a.jpg": photo(0)}, "other")
    with pytest.raises(UserError, match="already"):
        workspace.datasets.rename(first.dataset.id, "other")
    workspace.datasets.delete(first.dataset.id)
    assert [path.name for path in workspace.files.folder.glob("*/*")] == [kept["a.jpg"].file]


def test_the_command_line(lesionlab, tmp_path):
    write(
        tmp_path, {"in/a.jpg": photo(0), "in/b.jpg": photo(0), "m/a.png": mask(0), "bad/c.jpg": "?"}
    )
    write(tmp_path, {"l.csv": "image,dx,label\na,x,p\nb,y,p\n"})
    command = "import", tmp_path / "in", "--name", "set", "--labels", tmp_path / "l.csv"
    assert "dx, label" in lesionlab.fails(*command)
    result = lesionlab(*command, "--label-column", "DX", "--masks", tmp_path / "m")
    assert [result[key] for key in ("images", "masks", "classes", "skipped")] == [
        2,
        1,
        {"x": 1, "y": 1},
        [],
    ]
    assert "c.jpg" in lesionlab.fails("import", tmp_path / "bad", "--name", "none")
    assert lesionlab("datasets", "duplicates", "set")["groups"] == [{"images": ["a.jpg", "b.jpg"]}]
    assert lesionlab("relabel", "set", "--image", "b", "--to", "x")["classes"] == {"x": 2}
    assert lesionlab("export", "set", "--format", "coco", "--out", tmp_path / "o.zip")["masks"] == 1
    assert lesionlab("datasets", "rename", "set", "--to", "new")["datasets"][0]["name"] == "new"
    assert "--yes" in lesionlab.fails("datasets", "delete", "new")
    assert lesionlab("datasets", "delete", "new", "--yes") == {"datasets": []}


def test_inputs_and_masks_share_keys_that_never_collide(tmp_path):
    names = ["a.jpg", "a.png", "b.jpg", "x/c.jpg", "y/c.jpg"]
    write(
        tmp_path / "in", dict.fromkeys([*names, ".hidden.jpg"], photo(0)) | {"b_mask.png": mask(0)}
    )
    keys = [file.key for file in image_files([tmp_path / "in", tmp_path / "in/b.jpg"])]
    assert keys == ["a_jpg", "a_png", "b", "x/c", "y/c"]
    write(tmp_path / "out", {f"{key}_segmentation.png": mask(0) for key in keys})
    write(tmp_path / "plain", {f"{key}.png": mask(0) for key in keys})
    assert list(mask_files(tmp_path / "out")) == list(mask_files(tmp_path / "plain")) == keys
    assert list(mask_files(tmp_path / "in")) == ["b"]
