from io import BytesIO

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.datasets.label_columns import AmbiguousLabels
from core.datasets.sheets import csv_bytes, read_table
from core.errors import UserError
from tests.datasets.files import photo, write

PHOTOS = {f"ISIC_000000{n}.jpg": photo(n) for n in range(3)}
CLEAN = "image,dx,lesion_id,age\nISIC_0000000,mél,L1,50\nISIC_0000001,nv,L1,\nISIC_0000002,nv,,7\n"


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer := BytesIO())
    return buffer.getvalue()


def labels(images):
    return [image.label for image in images.values()]


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "blank rows": "\n,,,\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "title": "Lesions, spring\n" + CLEAN,
    "padded title": "Lesions,,,\nExported,by,Ann,\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " , "),
    "case": CLEAN.replace("image,dx,lesion_id,age", "IMAGE,Dx,Lesion ID,AGE")
    .replace("ISIC", "isic")
    .replace("2,nv", "2,NV"),
    "file names": CLEAN.replace("ISIC", "C:\\scans\\ISIC").replace("0,m", "0.JPG,m"),
    "workbook": workbook(
        [["Read me"]], [["Title"], [], *(line.split(",") for line in CLEAN.split())]
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_sheet_reads_the_same_however_it_was_saved(bring, form):
    report, images = bring(PHOTOS | {"l.xlsx" if form == "workbook" else "l.csv": SAVED[form]})
    assert [(i.label, i.lesion_id, i.metadata) for i in images.values()] == [
        ("mél", "L1", {"age": "50"}),
        ("nv", "L1", {}),
        ("nv", None, {"age": "7"}),
    ]
    assert not report.skipped and not report.labels_without_image


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        (
            "id,melanoma,seborrheic_keratosis",
            ["1.0,0.0", "0.0,1.0", "0.0,0.0"],
            ["melanoma", "seborrheic_keratosis", "nevus"],
        ),
        (
            "id,melanoma,seborrheic_keratosis",
            ["0,0", ",0", ",1"],
            ["nevus", None, "seborrheic_keratosis"],
        ),
        ("image,mel,NV,other", ["1,0,0", "0,0,1", "0,0,0"], ["MEL", "other", None]),
        (
            "Image Name,Common Nevus,Melanoma,White,Red",
            ["X,,X,X", ",X,X,", "X,,,"],
            ["common nevus", "melanoma", "common nevus"],
        ),
        (None, ["benign", "odd", "benign"], ["benign", "odd", "benign"]),
        (None, ["0", "1.0", "0"], ["benign", "malignant", "benign"]),
        ("image,malignant", ["0", "1", ""], ["benign", "malignant", None]),
        (
            "image,diagnosis,benign_malignant,target",
            ["unknown,benign,0", "unknown,benign,0", "melanoma,malignant,1"],
            ["benign", "benign", "malignant"],
        ),
        ("image,malignant,smoker", ["0,1", "1,0", "0,0"], ["benign", "malignant", "benign"]),
        ("image,malignant,remarks", ["0,", "1,", "0,"], ["benign", "malignant", "benign"]),
        ("image,mel,nv,smoker", ["1,0,1", "0,1,0", "0,1,0"], ["MEL", "NV", "NV"]),
        ("image,flat,raised", ["1,0", "0,1", "0,1"], ["flat", "raised", "raised"]),
        ("image,Befund", ["a", "b", "a"], ["a", "b", "a"]),
        ("image,sex,age_approx", ["f,5", "m,5", "f,10"], [None] * 3),
    ],
)
def test_the_class_is_found(bring, header, cells, expected):
    rows = [f"ISIC_000000{n},{cell}" for n, cell in enumerate(cells)]
    assert (
        labels(bring(PHOTOS | {"l.csv": "\n".join(filter(None, [header, *rows]))})[1]) == expected
    )


def test_an_ambiguous_sheet_asks_before_anything_changes(workspace, bring):
    files = PHOTOS | {"l.csv": "image,first,second,sex\nISIC_0000000,a,b,f\nISIC_0000001,b,b,m"}
    with pytest.raises(AmbiguousLabels, match="first, second") as asked:
        bring(files)
    assert asked.value.preview["first"] == ["a", "b"] and not workspace.datasets.all()
    with pytest.raises(UserError, match="There are: first, second, sex"):
        bring(files, label_column="third")
    assert labels(bring(files, "unlabelled", label_column="none")[1]) == [None] * 3
    _, images = bring(files, label_column="second")
    assert labels(images) == ["b", "b", None]
    assert images["ISIC_0000000.jpg"].metadata == {"first": "a", "sex": "f"}


def test_rows_that_contradict_or_find_no_image_are_reported(bring):
    sheet = "image,dx\nISIC_0000000,a\nISIC_0000000,b\nISIC_0000001,a\nISIC_0000009,a"
    report, images = bring(PHOTOS | {"l.csv": sheet})
    assert labels(images) == [None, "a", None]
    assert report.labels_without_image == ["ISIC_0000009"]
    assert [(s.file, "a and b" in s.reason) for s in report.skipped] == [("ISIC_0000000.jpg", True)]


def test_a_slip_in_one_hot_columns_costs_only_its_own_row(bring):
    rows = [f"ISIC_000000{n},{cells}" for n, cells in enumerate(["1,1", "?,0", *["1e0,0"] * 7])]
    sheet = "\n".join(["image,melanoma,seborrheic_keratosis", *rows, "Total,8,1"])
    report, images = bring(PHOTOS | {"l.csv": sheet})
    assert labels(images) == [None, None, "melanoma"] and len(report.skipped) == 2


def test_namesakes_take_their_own_sheets_row(bring):
    sheets = {"train.csv": ",file,label\n0,007,a\n1,1,b", "test.csv": "file,label\n7,c"}
    _, images = bring(
        sheets | {"test/007.jpg": photo(0), "train/007.jpg": photo(1), "train/1.jpg": photo(2)}
    )
    assert [images[name].label for name in ("test/007.jpg", "train/007.jpg")] == ["c", "a"]
    assert images["train/1.jpg"].label == "b"


def test_the_split_comes_from_sheet_names_or_a_column(bring):
    sheets = {
        "train.csv": "image,dx\nISIC_0000000,a",
        "test.csv": "image,dx,Split\nISIC_0000001,a,\nISIC_0000002,a,Valid",
    }
    assert [i.split for i in bring(PHOTOS | sheets)[1].values()] == ["train", "test", "val"]


def test_yes_or_no_columns_do_not_displace_class_folders(bring):
    files = {"a/1.jpg": photo(0), "b/2.jpg": photo(1), "l.csv": "image,itch,bleed\n1,1,0\n2,0,1"}
    assert labels(bring(files)[1]) == ["a", "b"]


def test_an_odd_cell_costs_only_its_own_split(bring):
    sheet = "image,dx,split\nISIC_0000000,a,train\nISIC_0000001,a,test\nISIC_0000002,a,spare"
    report, images = bring(PHOTOS | {"l.csv": sheet})
    assert [image.split for image in images.values()] == ["train", "test", None]
    assert ["spare" in skipped.reason for skipped in report.skipped] == [True]


def test_the_users_own_sheet_wins_and_must_be_usable(bring, tmp_path):
    write(tmp_path, {"own.csv": "image,dx\nISIC_0000000,own", "wrong.csv": "image,dx\nx,y"})
    _, images = bring(PHOTOS | {"l.csv": CLEAN}, labels=[tmp_path / "own.csv"])
    assert labels(images)[0] == "own"
    with pytest.raises(UserError, match=r"wrong\.csv: None of the sheet's columns"):
        bring(PHOTOS, labels=[tmp_path / "wrong.csv"])


@given(st.lists(st.text("=+-@'\",; a1é", min_size=1).filter(lambda t: t == t.strip()), min_size=1))
def test_text_survives_a_spreadsheet_and_is_never_a_formula(cells):
    data = csv_bytes(pd.DataFrame({"image": "x", "label": cells}))
    assert read_table(data)["label"].tolist() == cells
    for cell in pd.read_csv(BytesIO(data), dtype=str, keep_default_na=False)["label"]:
        assert cell[0] not in "=+-@" or cell[1:].isdecimal()
