"""Masks from LesionLab and from plain Keras, with the same network, side by side."""

import argparse
import itertools
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from core.imaging.reading import read_image
from core.progress import silent
from core.segmentation import hmb_mas
from core.segmentation.unet import Segmenter
from core.workflows.mask_folders import segment_files
from core.workflows.segmenting import Proposer
from core.workspace import Workspace

from .common import DATA, isic2017, median_seconds, print_table, shipped_unet

BATCH = 32
model = shipped_unet()
SIDE = (model.input_side,) * 2


def one_image(network: Any) -> None:
    images = itertools.cycle([read_image(path)[0] for path in isic2017("val")[:30]])
    ours = Segmenter(model)
    with_keras = Segmenter(model, lambda batch: network.predict(batch, verbose=0))

    def one_view() -> np.ndarray:
        small = np.asarray(PIL.Image.fromarray(next(images)).resize(SIDE), np.float32)
        return network.predict(small[None], verbose=0) > 0

    ways = {
        "LesionLab, two views": lambda: ours(next(images)).mask((256, 192)),
        "Keras `predict`, the same two views": lambda: with_keras(next(images)).mask((256, 192)),
        "Keras `predict`, one view": one_view,
        "HMB-MAS": lambda: hmb_mas.segment(next(images)),
        "HMB-MAS refined": lambda: hmb_mas.segment(next(images), hmb_mas.REFINED),
    }
    rows = [[name, f"{median_seconds(way, 60) * 1000:.1f}"] for name, way in ways.items()]
    print_table(["One image, warm", "ms"], rows)


def keras_loop(network: Any, paths: list[Path], out: Path, flips: list[tuple[int, ...]]) -> None:
    """What a careful script does: batches through `predict_on_batch`, averaged over `flips`."""
    for first in range(0, len(paths), BATCH):
        chunk = paths[first : first + BATCH]
        files = [PIL.Image.open(path) for path in chunk]
        batch = np.array([file.convert("RGB").resize(SIDE) for file in files], np.float32)
        logits = sum(np.flip(network.predict_on_batch(np.flip(batch, f)), f) for f in flips)
        for path, file, one in zip(chunk, files, logits, strict=True):
            mask = np.asarray(PIL.Image.fromarray(one[..., 0]).resize(file.size, 2)) > 0
            PIL.Image.fromarray(mask * np.uint8(255)).save(out / f"{path.stem}.png")


def folder(network: Any, title: str, paths: list[Path], scratch: Path) -> list[object]:
    propose = Proposer(Workspace(scratch / "workspace"), "unet", many=True)
    ways = [
        lambda: segment_files(paths, scratch, propose, {}, silent),
        lambda: keras_loop(network, paths, scratch, [(), (1,)]),
        lambda: keras_loop(network, paths, scratch, [()]),
    ]
    return [title, *(f"{len(paths) / median_seconds(way, 1):.1f}" for way in ways)]


def folders(network: Any) -> None:
    sets = {
        "192 images of 256×192": isic2017("train")[:192],
        "32 images of up to 24 MP": sorted((DATA / "archive-export").glob("*.jpg")),
    }
    with tempfile.TemporaryDirectory() as scratch:
        rows = [folder(network, title, paths, Path(scratch)) for title, paths in sets.items()]
    print_table(["Images a second", "LesionLab", "Keras, two views", "Keras, one view"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folders", action="store_true", help="in place of single images")
    if parser.parse_args().folders:
        os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"  # Keras's best for batches, not for one image
        folders(model.to_keras())
    else:
        one_image(model.to_keras())
