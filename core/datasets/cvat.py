"""CVAT's "Segmentation mask 1.1": a colour for each class, listed in labelmap.txt."""

import re

import cv2

from ..errors import UserError
from ..imaging.arrays import Mask
from ..imaging.overlays import Colour
from ..imaging.reading import read_image
from .annotations import class_named
from .sources import Entry

_LINE = re.compile(r"^([^#\n].*?):(\d+),(\d+),(\d+):", re.MULTILINE)


def read_label_map(entry: Entry) -> dict[Colour, str]:
    lines = _LINE.findall(entry.read().decode("utf-8-sig", "replace"))
    if not lines:
        raise UserError("It is not a CVAT label map.")
    return {(int(r), int(g), int(b)): name for name, r, g, b in lines}


def read_class_mask(entry: Entry, label_map: dict[Colour, str]) -> tuple[Mask, str | None]:
    """Everything but the background, and its class if it has just one."""
    pixels = read_image(entry.read())[0]
    background = next((c for c, name in label_map.items() if name == "background"), (0, 0, 0))
    mask = cv2.inRange(pixels, background, background) == 0
    painted = pixels[mask]
    uniform = len(painted) and (painted == painted[0]).all()
    return mask, class_named(label_map.get(tuple(painted[0]), "")) if uniform else None


def label_map_text(colours: dict[str, Colour]) -> str:
    """CVAT parts its fields with colons, so a class's own become spaces."""
    rows = {"background": (0, 0, 0), **colours}
    lines = [
        f"{' '.join(name.replace(':', ' ').split())}:{','.join(map(str, colour))}::"
        for name, colour in rows.items()
    ]
    return "\n".join(["# label:color_rgb:parts:actions", *lines, ""])
