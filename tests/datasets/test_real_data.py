import csv
from collections import Counter

import numpy as np
import pytest

from core.datasets.importing import import_path
from core.datasets.planning import plan_import
from core.datasets.seen import remember, seen_among
from core.datasets.sources import Entry, Source
from core.datasets.splits import parts
from core.imaging.reading import read_mask


def plan(path, images=()):
    with Source() as source:
        source.add_path(path)
        return plan_import([*source.entries, *(Entry(f"{n}.jpg", 0, bytes) for n in images)], [])


def test_isic_2017_needs_no_options(workspace, real_data):
    report = import_path(workspace, "isic", real_data / "isic2017")
    summary = workspace.gallery.summary(report.dataset.id)
    assert (summary.images, summary.masks, report.skipped) == (2750, 2750, [])
    assert summary.classes == {"melanoma": 521, "nevus": 1843, "seborrheic_keratosis": 386}
    assert summary.splits == {"train": 2000, "val": 150, "test": 600}
    images = {int(image.stem[5:]): image for image in workspace.images.of(report.dataset.id)}
    files = Counter(image.file for image in images.values())
    twins = [image for image in images.values() if files[image.file] == 2]
    assert (
        len(twins) == 12
        and len({(i.file, i.duplicate_group) for i in twins if i.duplicate_group}) == 6
    )
    made = parts(workspace, report.dataset.id)
    used = {int(image.stem[5:]) for image in made.train + made.val + made.test}
    assert not used & {15982, 12175, 16018, 12271, 16002, 12221, 12970}

    originals = import_path(workspace, "originals", real_data / "originals")
    full_size = [workspace.images.get(image_id) for image_id in originals.image_ids]
    pictures_only = remember(workspace, [*images.values()]) | {"isic_ids": np.empty(0)}
    assert len(seen_among(workspace, pictures_only, full_size)) >= 31


def test_ham10000_needs_no_options(real_data):
    found = plan(real_data / "ham10000")
    assert Counter(task.facts.label for task in found.tasks) == {
        "nv": 6705, "mel": 1113, "bkl": 1099, "bcc": 514, "akiec": 327, "vasc": 142, "df": 115,
    }  # fmt: skip
    assert len({task.facts.lesion_id for task in found.tasks}) == 7470
    assert all(task.annotation for task in found.tasks) and not found.skipped
    palettes = [p for p in (real_data / "ham10000/masks").iterdir() if p.read_bytes()[25] == 3]
    assert palettes and all(0 < read_mask(path).mean() < 1 for path in palettes)


def test_an_archive_download_keeps_its_licences(real_data):
    facts = [task.facts for task in plan(real_data / "archive-export").tasks]
    assert Counter(image.label for image in facts) == {"Benign": 16, "Malignant": 16}
    assert all({"copyright_license", "attribution"} <= set(image.metadata) for image in facts)


@pytest.mark.parametrize(
    ("sheet", "answer"),
    [
        ("ISBI2016_ISIC_Part3_Training_GroundTruth", lambda row: row[1]),
        (
            "ISBI2016_ISIC_Part3_Test_GroundTruth",
            lambda row: ["benign", "malignant"][int(float(row[1]))],
        ),
        (
            "ISIC_2019_Training_GroundTruth",
            lambda row: ["MEL", "NV", "BCC", "AK", "BKL"][row.index("1.0") - 1],
        ),
        ("ISIC_2019_Training_Metadata", lambda row: None),
        ("ISIC_2020_Training_GroundTruth", lambda row: row[6]),
    ],
)
def test_the_challenges_label_files(real_data, sheet, answer):
    path = real_data / f"label-files/{sheet}.csv"
    rows = [row for row in csv.reader(path.read_text().splitlines()) if row[0].startswith("ISIC_")]
    found = plan(path, [row[0] for row in rows])
    assert [task.facts.label for task in found.tasks] == [answer(row) for row in rows]
