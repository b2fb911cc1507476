from collections import Counter
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.datasets.duplicates import duplicate_groups
from core.datasets.importing import import_uploads
from core.datasets.seen import remember, seen_among
from core.datasets.splits import parts
from core.imaging.fingerprints import fingerprint, words
from core.imaging.reading import read_image
from core.imaging.synthetic import synthetic_lesion
from core.workspace import Workspace
from tests.datasets.files import encoded, photo

LARGE = [synthetic_lesion(seed, (320, 240)).image for seed in range(12)]
COPIES = {
    "resized": lambda image: cv2.resize(image, (160, 120), interpolation=cv2.INTER_AREA),
    "squashed": lambda image: cv2.resize(image, (224, 224), interpolation=cv2.INTER_AREA),
    "square crop": lambda image: image[:, 40:280],
    "tight crop": lambda image: image[36:204, 48:272],
    "darker": lambda image: image // 2,
}


def groups(images):
    return duplicate_groups(words(b"".join(map(fingerprint, images)))).tolist()


def names(images):
    return {image.name for image in images}


@pytest.mark.parametrize("change", COPIES)
def test_recompressed_copies_join_their_originals_and_no_others(change):
    copies = [read_image(encoded(COPIES[change](image), quality=80))[0] for image in LARGE]
    assert groups(LARGE + copies) == [*range(12), *range(12)]


def test_blank_and_tiny_pictures_match_only_themselves():
    blanks = [
        np.full((side, 50, 3), level, np.uint8) for side, level in [(50, 0), (40, 90), (1, 255)]
    ]
    assert groups(blanks + blanks[:1]) == [0, 1, 2, 0]


def test_missing_parts_are_stratified_and_do_not_depend_on_names(workspace, bring):
    found = []
    for name, order in ("one", 1), ("two", -1):
        files = {f"{'ab'[n % 4 == 0]}/{500 + order * n}.jpg": photo(n) for n in range(80)}
        made = parts(workspace, bring(files, name)[0].dataset.id)
        found.append([{image.file for image in part} for part in (made.train, made.val, made.test)])
    assert found[0] == found[1]
    assert (
        Counter(i.label for i in made.test)
        == Counter(i.label for i in made.val)
        == {"a": 9, "b": 3}
    )


def test_the_users_split_is_kept_and_its_leaks_are_left_out(workspace, bring):
    files = {f"train/{n}.jpg": photo(n) for n in range(20)} | {
        "test/twin.jpg": photo(0, quality=90),
        "test/same patient.jpg": photo(30),
        "test/clean.jpg": photo(31),
        "l.csv": "image,patient\n1,P\nsame patient,P\n2,unknown\nclean,unknown",
    }
    report, images = bring(files)
    made = parts(workspace, report.dataset.id)
    assert (names(made.test), made.left_out) == ({"test/clean.jpg"}, 2)
    assert names(made.train + made.val) == {f"train/{n}.jpg" for n in range(1, 20)}
    assert 2 <= len(made.val) <= 4
    workspace.images.delete(images["train/0.jpg"])
    assert names(parts(workspace, report.dataset.id).test) == {"test/clean.jpg", "test/twin.jpg"}


def test_training_omits_twins_of_validation_images(workspace, bring):
    files = {
        "train/a.jpg": photo(0),
        "train/b.jpg": photo(1),
        "val/c.jpg": photo(0),
        "test/d.jpg": photo(2),
    }
    made = parts(workspace, bring(files)[0].dataset.id)
    assert (names(made.train), names(made.val)) == ({"train/b.jpg"}, {"val/c.jpg"})


ROWS = st.lists(
    st.tuples(st.integers(0, 40), st.sampled_from("abc"), st.integers(0, 25), st.integers(0, 60)),
    min_size=1,
    max_size=30,
)


@settings(max_examples=15)
@given(ROWS, ROWS)
def test_parts_share_nothing_and_never_change_as_images_come(first, second):
    with TemporaryDirectory() as folder:
        workspace, before = Workspace(folder), {}
        for batch, rows in ("x", first), ("y", second):
            lines = [f"{batch}{n},{c},L{lesion},P{p}" for n, (_, c, lesion, p) in enumerate(rows)]
            files = [(f"{batch}{n}.jpg", photo(row[0])) for n, row in enumerate(rows)]
            sheet = "\n".join(["image,dx,lesion_id,patient_id", *lines]).encode()
            dataset = import_uploads(workspace, "set", [*files, ("l.csv", sheet)]).dataset
            made = parts(workspace, dataset.id)
            now = {image.id: image.split for image in workspace.images.of(dataset.id)}
            assert before.items() <= now.items() and None not in now.values()
            for key in "file", "lesion_id", "patient_id":
                train, val, test = (
                    {getattr(i, key) for i in p} for p in (made.train, made.val, made.test)
                )
                assert not test & (train | val)
                assert not train & val or (before and key != "file")
            assert made.train or before
            before = now


def test_a_model_remembers_pictures_and_public_ids_but_no_names(workspace, bring):
    _, trained = bring(
        {"Ann Smith.jpg": encoded(LARGE[0]), "b.jpg": encoded(COPIES["tight crop"](LARGE[1]))}, "a"
    )
    _, tuned = bring({"ISIC_0000042.jpg": encoded(LARGE[2])}, "b")
    memory = remember(workspace, [*tuned.values()], remember(workspace, [*trained.values()]))
    files = {
        "crop.jpg": COPIES["tight crop"](LARGE[0]),
        "whole.jpg": LARGE[1],
        "ISIC_0000042_aug.jpg": LARGE[3],
        "new.jpg": LARGE[4],
    }
    _, later = bring({name: encoded(image) for name, image in files.items()}, "c")
    assert seen_among(workspace, memory, [*later.values()]) == {i.id for i in later.values()} - {
        later["new.jpg"].id
    }
    assert sum(values.nbytes for values in memory.values()) <= 3 * 300
    assert seen_among(workspace, remember(workspace, []), [*later.values()]) == set()
