"""How many known copies the duplicate search finds in real datasets, and how many it invents."""

import argparse
import hashlib
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from core.datasets.duplicates import duplicate_groups
from core.datasets.sheets import read_table
from core.imaging.arrays import Array, Image, resize, size_of
from core.imaging.fingerprints import fingerprint, words
from core.imaging.reading import read_image
from core.imaging.writing import jpeg_bytes

from .common import DATA


def describe(paths: list[Path]) -> tuple[Array, Array]:
    """Fingerprints, and the unit-length 24×24 grey thumbnails that serve as an outside truth."""
    prints, thumbnails = [], []
    for path in paths:
        pixels = read_image(path)[0]
        prints.append(fingerprint(pixels))
        grey = resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (24, 24)).astype(np.float32).ravel()
        thumbnails.append((grey - grey.mean()) / np.linalg.norm(grey - grey.mean()))
    return words(b"".join(prints)), np.array(thumbnails)


def centre_crop(image: Image, share: float) -> Image:
    left, top = (round(side * (1 - share) / 2) for side in size_of(image))
    return image[top : image.shape[0] - top, left : image.shape[1] - left]


def score(title: str, ham: Array, lesions: Array, copies: Array, truth: Array) -> None:
    """`truth` is each copy's position in HAM10000, or -1. Names play no part in the search."""
    groups = duplicate_groups(np.concatenate([ham, copies]))
    ours, theirs = groups[: len(ham)], groups[len(ham) :]
    known = truth >= 0
    found = (theirs[known] == ours[truth[known]]).sum()
    shown = defaultdict(set)
    for group, lesion in zip(ours, lesions, strict=True):
        shown[group].add(lesion)
    false = sum(
        bool(shown[group] - {lesions[source] if source >= 0 else None})
        for group, source in zip(theirs, truth, strict=True)
    )
    print(
        f"| {title} | {found:,} of {known.sum():,} ({found / known.sum():.1%}) "
        f"| {false} of {len(truth):,} ({false / len(truth):.2%}) |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="use every nth HAM10000 image")
    paths = sorted((DATA / "ham10000/images").glob("*.jpg"))[:: parser.parse_args().every]
    position = {path.stem: number for number, path in enumerate(paths)}
    sheet = read_table(DATA / "ham10000/HAM10000_metadata.csv").set_index("image_id")
    lesions = sheet.loc[list(position), "lesion_id"].to_numpy()
    ham, ham_thumbnails = describe(paths)
    print("| Searched together with HAM10000 | Copies found | Grouped with another lesion |")
    print("| --- | --- | --- |")

    prints, thumbnails = describe(sorted((DATA / "benign-malignant").rglob("*.jpg")))
    likeness = thumbnails @ ham_thumbnails.T
    truth = np.where(likeness.max(axis=1) > 0.995, likeness.argmax(axis=1), -1)
    score("Malignant vs. Benign (renamed, squashed)", ham, lesions, prints, truth)

    crops = [
        path for path in sorted((DATA / "ham10000-224").glob("*.jpg")) if path.stem in position
    ]
    truth = np.array([position[path.stem] for path in crops])
    score("224×224 centre crops", ham, lesions, describe(crops)[0], truth)

    truth = np.arange(0, len(paths), 10)
    sample = [read_image(paths[number])[0] for number in truth]
    for title, change, quality in [
        ("Halved, JPEG quality 75", lambda image: resize(image, (100, 75)), 75),
        ("JPEG quality 40", lambda image: image, 40),
        ("Central 85% of each side", lambda image: centre_crop(image, 0.85), 85),
        ("Central 60% of each side", lambda image: centre_crop(image, 0.6), 85),
    ]:
        changed = (read_image(jpeg_bytes(change(image), quality))[0] for image in sample)
        score(title, ham, lesions, words(b"".join(map(fingerprint, changed))), truth)

    paths = sorted((DATA / "isic2017").glob("*/images/*.jpg"))
    groups = duplicate_groups(describe(paths)[0])
    digests = [hashlib.sha256(path.read_bytes()).digest() for path in paths]
    twins = [(a, b) for a, b in combinations(range(len(paths)), 2) if digests[a] == digests[b]]
    found = sum(groups[a] == groups[b] for a, b in twins)
    others = (np.bincount(groups) > 1).sum() - found
    print(f"\nISIC 2017: {found} of {len(twins)} identical pairs found, and {others} other groups.")


if __name__ == "__main__":
    main()
