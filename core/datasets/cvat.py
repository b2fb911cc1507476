"""CVAT's "Segmentation mask 1.1": a colour for each class, listed in labelmap.txt."""

import re
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ..errors import UserError
from ..imaging.arrays import Mask
from ..imaging.overlays import Colour
from ..imaging.reading import read_image
from ..imaging.writing import png_bytes
from ..workspace.images import ImageRecord
from .annotations import UNLABELLED, class_named
from .sources import Entry

_LINE = re.compile(r"^([^#\n].*?):(\d+),(\d+),(\d+):", re.MULTILINE)
_BLACK = 0, 0, 0


def read_label_map(entry: Entry) -> dict[Colour, str]:
    lines = _LINE.findall(entry.read().decode("utf-8-sig", "replace"))
    if not lines:
        raise UserError("It is not a CVAT label map.")
    return {(int(r), int(g), int(b)): name for name, r, g, b in lines}


def read_class_mask(
    entry: Entry, label_map: dict[Colour, str], keep_blank: bool
) -> tuple[Mask | None, str | None]:
    """Everything but the background, and its class if it has just one.

    CVAT writes a blank mask for each image that nobody annotated, which is no reference.
    """
    pixels = read_image(entry.read())[0]
    background = next((c for c, name in label_map.items() if name == "background"), _BLACK)
    if tuple(pixels[0, 0]) not in label_map:  # one channel, of class numbers
        background = _BLACK
    mask = cv2.inRange(pixels, np.array(background), np.array(background)) == 0
    painted = pixels[mask]
    if not len(painted):
        return mask if keep_blank else None, None
    uniform = (painted == painted[0]).all()
    return mask, class_named(label_map.get(tuple(painted[0]), "")) if uniform else None


def _colour(number: int) -> Colour:
    """Pascal VOC's palette: the number's bits are dealt to red, green and blue, brightest first."""
    red, green, blue = (
        sum((number >> 3 * place + channel & 1) << 7 - place for place in range(8))
        for channel in range(3)
    )
    return red, green, blue


def _class_name(label: str | None) -> str:
    """The label map parts its fields with colons, and keeps # and `background` for itself."""
    name = " ".join((label or "").replace(":", " ").split()).lstrip("# ")
    return UNLABELLED if name in ("", "background") else name


class CvatWriter:
    image_folder = "JPEGImages"

    def __init__(self, labels: Sequence[str]) -> None:
        names = dict.fromkeys(["background", *map(_class_name, labels), UNLABELLED])
        self._colours = {name: _colour(number) for number, name in enumerate(names)}
        self._stems: list[str] = []

    def mask_files(
        self, image: ImageRecord, path: str, mask: Mask | None
    ) -> list[tuple[str, bytes]]:
        if mask is None:
            return []
        stem = Path(path).stem
        self._stems.append(stem)
        colours = {"Class": self._colours[_class_name(image.label)], "Object": _colour(1)}
        return [
            (f"Segmentation{kind}/{stem}.png", png_bytes(mask[..., None] * np.array(colour, "u1")))
            for kind, colour in colours.items()
        ]

    def last_files(self) -> list[tuple[str, bytes]]:
        rows = [f"{name}:{r},{g},{b}::\n" for name, (r, g, b) in self._colours.items()]
        listed = "".join(f"{stem}\n" for stem in sorted(self._stems))
        return [
            ("labelmap.txt", "".join(["# label:color_rgb:parts:actions\n", *rows]).encode()),
            ("ImageSets/Segmentation/default.txt", listed.encode()),
        ]
