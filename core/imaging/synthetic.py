"""Drawn lesions with true masks, for trying the product with no data. They are not medical."""

from dataclasses import dataclass

import cv2
import numpy as np

from .arrays import Array, Image, Mask, Size
from .spoiling import draw_hair

SKIN_TONES = [(238, 200, 184), (226, 178, 160), (214, 166, 136), (190, 142, 112), (160, 116, 92)]
CLASSES = ("synthetic even", "synthetic irregular")


@dataclass(frozen=True)
class SyntheticLesion:
    image: Image
    mask: Mask
    label: str


def _clouds(size: Size, cells: int, rng: np.random.Generator) -> Array:
    """Smooth noise of about unit spread, `cells` blobs across."""
    grid = rng.standard_normal((max(2, cells * size[1] // size[0]), cells), np.float32)
    return cv2.resize(grid, size, interpolation=cv2.INTER_CUBIC)


def synthetic_lesion(seed: int, size: Size = (640, 480)) -> SyntheticLesion:
    """The same seed gives the same lesion. Odd seeds are irregular in border and colour."""
    rng = np.random.default_rng(seed)
    irregular = seed % 2
    x = ((np.arange(size[0], dtype=np.float32) - size[0] / 2) / min(size))[None]
    y = ((np.arange(size[1], dtype=np.float32) - size[1] / 2) / min(size))[:, None]
    dx, dy = x - float(rng.normal(0, 0.05)), y - float(rng.normal(0, 0.04))
    angle = np.arctan2(dy, dx)
    border = np.ones_like(angle)
    for lobes in range(2, 9):
        depth = (0.2 if irregular else 0.1 if lobes == 2 else 0.03) * rng.uniform(0.4, 1) / lobes
        border += depth * np.cos(lobes * angle + rng.uniform(0, 7))
    reach = np.hypot(dx, dy) / (border * rng.uniform(0.1, 0.34))

    texture = 0.025 * _clouds(size, 9, rng) + 0.012 * _clouds(size, 120, rng)
    skin = np.array(SKIN_TONES[rng.integers(len(SKIN_TONES))], np.float32)
    density = np.clip((1.04 - reach) / 0.16, 0, 1) * rng.uniform(0.6, 1.05)
    network = np.exp(-(_clouds(size, 90, rng) ** 2) * 4)
    density *= 1 + 0.3 * network + 0.4 * np.clip(1 - reach, 0, 1)
    density *= np.exp((0.22 if irregular else 0.05) * _clouds(size, 10, rng))
    absorption: Array = np.array([0.48, 0.78, 0.95], np.float32)
    if irregular:  # blue-grey patches
        veil = np.clip(_clouds(size, 8, rng) - 0.4, 0, 1)[..., None]
        absorption = absorption + veil * np.array([0.4, 0.05, -0.3], np.float32)
    image = (skin * np.exp(texture[..., None] - density[..., None] * absorption)).clip(0, 255)
    image = image.astype(np.uint8)

    if rng.random() < 0.45:
        image = draw_hair(image, int(rng.integers(5, 22)), rng)
    if rng.random() < 0.35:
        light = np.clip((rng.uniform(0.64, 0.8) - np.hypot(x, y)) / 0.08, 0.03, 1)
        image = (image * light[..., None]).astype(np.uint8)
    return SyntheticLesion(image, reach < 1, CLASSES[irregular])
