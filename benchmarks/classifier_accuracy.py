"""The shipped classifier on images that it never saw: accuracy, steadiness, and what it flags."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from sklearn.datasets import load_sample_images

from core.classification.classifier import Classifier
from core.evaluation.predictions import Predictions
from core.evaluation.tables import with_interval
from core.imaging import spoiling
from core.imaging.arrays import Image, fit_within, resize, size_of
from core.imaging.reading import read_image
from core.networks.model_file import SUFFIX, ModelFile
from core.paths import ASSETS
from core.workflows.explaining import heat_for

from .common import DATA, isic2017, median_seconds, print_table
from .ham10000 import CROPS, FRAMES, photos

SHARP = "HAM10000, 224 px crops"
MALIGNANT = [True, False, True, True, False, False, False]
CHANGES: dict[str, Callable[[Image], Image]] = {
    "Mirrored": lambda image: image[:, ::-1],
    "JPEG at quality 70": lambda image: spoiling.jpeg(image, 0.31, np.random.default_rng()),
    "Shrunk to 200 px": lambda image: resize(image, fit_within(size_of(image), 200)),
    "Enlarged twice": lambda image: cv2.resize(image, None, None, 2, 2, cv2.INTER_CUBIC),
}


def read(paths: list[Path]) -> Iterator[Image]:
    return (read_image(path, 512)[0] for path in paths)


def with_crops(photo: Image, rng: np.random.Generator) -> Iterator[Image]:
    photo = photo[..., :3] if photo.ndim == 3 else np.dstack([photo] * 3)
    yield np.ascontiguousarray(photo)
    height, width = (side * 2 // 3 for side in photo.shape[:2])
    for top, left in rng.integers(0, (height // 2, width // 2), (4, 2)):
        yield np.ascontiguousarray(photo[top : top + height, left : left + width])


def held_out_strangers(rng: np.random.Generator) -> Iterator[Image]:
    """Pictures that had no part in choosing how to flag."""
    names = "cell", "checkerboard", "colorwheel", "logo", "microaneurysms"
    pictures = [getattr(skimage.data, name)() for name in names]
    for photo in *pictures, skimage.data.stereo_motorcycle()[0], *load_sample_images().images:
        yield from with_crops(photo, rng)


def strangers(rng: np.random.Generator) -> Iterator[Image]:
    """Photographs, documents and textures that come with scikit-image, and blank frames."""
    names = "astronaut brick camera chelsea coffee coins grass gravel hubble_deep_field "
    for name in (names + "immunohistochemistry moon page retina rocket text clock").split():
        yield from with_crops(getattr(skimage.data, name)(), rng)
    for colour in [(0, 0, 0), (255, 255, 255), (128, 128, 128), *rng.integers(256, size=(7, 3))]:
        yield np.full((300, 400, 3), colour, np.uint8)


def held_out() -> dict[str, dict[Path, str]]:
    sets = {
        title: {one.path: one.label for one in photos(folder) if one.part == "test"}
        for title, folder in (("HAM10000, 200×150", FRAMES), (SHARP, CROPS))
    }
    with (DATA / "isic2017" / "ISIC-2017_Test_v2_Part3_GroundTruth.csv").open() as sheet:
        rows = list(csv.reader(sheet))[1:]
    labels = {name: "MEL" if float(a) else "BKL" if float(b) else "NV" for name, a, b in rows}
    return sets | {"ISIC 2017 test": {path: labels[path.stem] for path in isic2017("test")}}


def full_size() -> dict[str, list[Path]]:
    return {name: sorted((DATA / name).glob("*.jpg")) for name in ("archive-export", "originals")}


def accuracy(classifier: Classifier) -> None:
    table = []
    for title, labelled in held_out().items():
        verdicts = classifier(read(list(labelled)))
        chances, flagged = verdicts.if_familiar, verdicts.unfamiliar.sum()
        truth = np.array([classifier.classes.index(label) for label in labelled.values()])
        summary = Predictions(classifier.classes, truth, chances, MALIGNANT).summary()
        scores = [with_interval(summary, name) for name in ("balanced_accuracy", "accuracy")]
        table.append([title, len(truth), *scores, summary["calibration_error"], flagged])
        print(title, {row["class"]: row["sensitivity"] for row in summary["per_class"]})
    print_table(["Images", "n", "Balanced accuracy", "Accuracy", "ECE", "Flagged"], table)


def steadiness(classifier: Classifier) -> None:
    large, table = [path for paths in full_size().values() for path in paths], []
    sets = {
        "Crops": read([*held_out()[SHARP]][::6]),
        "Archive, reduced to 512 px": read(large),
        "Archive, full size": (read_image(path)[0] for path in large),
    }
    for title, stream in sets.items():
        images = list(stream)
        first = classifier(images).probabilities.argmax(1)
        changed = (classifier(map(change, images)) for change in CHANGES.values())
        kept = [np.mean(verdicts.probabilities.argmax(1) == first) for verdicts in changed]
        table.append([title, len(images), *kept])
    print_table(["Top class kept", "n", *CHANGES], table)


def flags(classifier: Classifier) -> None:
    sets = {title: read(paths) for title, paths in full_size().items()}
    sets["Not dermoscopy"] = strangers(np.random.default_rng(1))
    sets["Not dermoscopy, held out"] = held_out_strangers(np.random.default_rng(1))
    found = {title: classifier(images).unfamiliar for title, images in sets.items()}
    print_table(["Images", "n", "Flagged"], [[t, len(f), f.sum()] for t, f in found.items()])


def heat_speed(classifier: Classifier) -> None:
    image = next(read(full_size()["originals"]))
    seconds = median_seconds(lambda: heat_for(classifier, image, 0), 20)
    print(f"Grad-CAM, warm: {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    shipped = Classifier(ModelFile.read(ASSETS / "models" / f"classifier{SUFFIX}"))
    for measure in accuracy, steadiness, flags, heat_speed:
        measure(shipped)
