"""What the shipped U-Net gains from a few masks of another clinic's, through the default run."""

import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from core.imaging.arrays import as_bytes, resize_mask, size_of
from core.progress import silent
from core.runs.supervisor import wait_for
from core.segmentation.recipes import RECIPES
from core.workflows import segmenter_training
from core.workflows.models import load_segmenter, model_path
from core.workspace import Workspace

from .common import labelled, median_seconds, print_table
from .ham10000 import FRAMES, photos

TESTED = 300
WIDE_MARGIN = 9
"""In pixels, of a 200×150 image. It simulates a reviewer with another taste."""


def one_of_each_lesion(part: str, count: int) -> list[Path]:
    paths = {photo.lesion: photo.path for photo in photos(FRAMES) if photo.part == part}
    return list(np.random.default_rng(0).permutation(list(paths.values()))[:count])


def row(workspace: Workspace, count: int, margin: int) -> list[object]:
    dataset = workspace.datasets.ensure("ham10000")
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * margin + 1,) * 2)
    for part, size in ("train", count), ("test", TESTED):
        paths = one_of_each_lesion(part, size)
        for path, (image, mask) in zip(paths, labelled(paths), strict=True):
            record = workspace.images.add(dataset.id, path.name, path.read_bytes(), None, part)
            mask = cv2.dilate(as_bytes(resize_mask(mask, size_of(image))), disc) > 0
            workspace.masks.add(record.id, mask, "reference", "HAM10000")
    start = time.perf_counter()
    run = segmenter_training.launch(workspace, dataset, RECIPES["fine-tune"])
    result = wait_for(workspace, run.id, silent).facts["result"]
    seconds, scores = time.perf_counter() - start, result["comparison"]
    segmenter = load_segmenter(workspace, result["model"])
    return [
        f"{count}, {'widened' if margin else 'as drawn'}",
        scores["previous_jaccard"],
        scores["jaccard"],
        "{:+.3f} to {:+.3f}".format(*scores["change_interval"]),
        round(seconds),
        round(model_path(workspace, result["model"]).stat().st_size / 1e6),
        round(1000 * median_seconds(lambda: segmenter(image), 30)),
    ]


if __name__ == "__main__":
    rows = []
    for count, margin in (20, 0), (100, 0), (20, WIDE_MARGIN):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(row(Workspace(Path(folder)), count, margin))
    header = ["Masks", "Jaccard before", "After", "Change, 95% interval", "Seconds", "MB"]
    print_table([*header, "ms an image"], rows)
