"""What goes wrong with a photograph, done on purpose. `amount` runs from 0, none, to 1."""

from collections.abc import Callable, Mapping

import cv2
import numpy as np
from numpy.random import Generator

from .arrays import Image
from .filters import gaussian, scale_channels


def noise(image: Image, amount: float, rng: Generator) -> Image:
    grain = rng.standard_normal(image.shape, np.float32) * (40 * amount)
    return (image + grain).round().clip(0, 255).astype(np.uint8)


def blur(image: Image, amount: float, rng: Generator) -> Image:
    return gaussian(image, 5 * amount)


def draw_hair(image: Image, count: int, rng: Generator) -> Image:
    height, width = image.shape[:2]
    along, hairy = np.linspace(0, 1, 40)[:, None], image.copy()
    for _ in range(count):
        start, bend, end = rng.uniform(-0.2, 1.2, (3, 2)) * (width, height)
        curve = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end
        colour = (np.array([62, 44, 34]) * rng.uniform(0.6, 1.5)).tolist()
        thickness = max(1, round(width / 600))
        cv2.polylines(hairy, [(curve * 16).astype(np.int32)], False, colour, thickness, 16, 4)
    return hairy


def hair(image: Image, amount: float, rng: Generator) -> Image:
    return draw_hair(image, round(50 * amount), rng)


def vignette(image: Image, amount: float, rng: Generator) -> Image:
    height, width = image.shape[:2]
    y, x = np.ogrid[:height, :width]
    radius = np.hypot(x - width / 2, y - height / 2) / np.hypot(width / 2, height / 2)
    light = np.clip((1.1 - 0.5 * amount - radius) / 0.1, 0.03, 1).astype(np.float32)
    return (image * light[..., None]).astype(np.uint8)


def colour_cast(image: Image, amount: float, rng: Generator) -> Image:
    return scale_channels(image, 1 + amount * np.array([-0.3, 0, 0.3]))


def jpeg(image: Image, amount: float, rng: Generator) -> Image:
    options = [cv2.IMWRITE_JPEG_QUALITY, round(100 - 97 * amount)]
    _, data = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), options)
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR_RGB))


DAMAGE: dict[str, Callable[[Image, float, Generator], Image]] = {
    "Hair": hair,
    "Vignette": vignette,
    "Colour cast": colour_cast,
    "Blur": blur,
    "Noise": noise,
    "JPEG": jpeg,
}
"""In the order in which they befall a photograph."""


def spoiled(image: Image, amounts: Mapping[str, float]) -> Image:
    """The same amounts always give the same pixels."""
    for name, damage in DAMAGE.items():
        if amounts.get(name):
            image = damage(image, amounts[name], np.random.default_rng(0))
    return image
