"""Random pictures of nothing in particular: shapes, clouds and flat colour."""

import cv2
import numpy as np
from numpy.random import Generator

from .arrays import Array, Image


def _shapes(side: int, rng: Generator) -> Array:
    """A few large ones under many small ones, as in a photograph of a scene."""
    picture = np.full((side, side, 3), rng.integers(256, size=3), np.uint8)
    base, contrast, colourful = rng.uniform(0, 255, 3), rng.uniform(20, 90), rng.random()
    radii = np.minimum(3 * (1 + rng.pareto(1.2, int(10 ** rng.uniform(1, 3)))), side)
    for radius in np.sort(radii)[::-1]:
        colour = base + contrast * (rng.normal() + rng.normal(0, colourful, 3))
        ink, centre = colour.clip(0, 255).tolist(), rng.integers(side, size=2)
        if rng.random() < 0.5:
            cv2.circle(picture, centre.tolist(), int(radius), ink, cv2.FILLED, cv2.LINE_AA)
        else:
            corners = (centre + rng.normal(0, radius, (4, 2))).astype(np.int32)
            cv2.fillPoly(picture, [corners], ink, cv2.LINE_AA)
    return picture


def _clouds(side: int, rng: Generator) -> Array:
    field = np.zeros((side, side, 3))
    for cells in 3 * 2 ** np.arange(7):
        noise = rng.normal(0, cells ** -rng.random(), (cells, cells, 3))
        field += cv2.resize(noise, (side, side), interpolation=cv2.INTER_CUBIC)
    base = rng.uniform(40, 220) + rng.normal(0, 30, 3) * (rng.random() < 0.6)
    return base + (field[..., :1] + field * rng.uniform(0, 0.5)) / field.std() * rng.uniform(15, 70)


def _flat(side: int, rng: Generator) -> Array:
    return np.full((side, side, 3), rng.integers(256, size=3 if rng.random() < 0.6 else 1))


def random_pattern(side: int, rng: Generator) -> Image:
    draw = (_shapes, _clouds, _flat)[rng.choice(3, p=(0.5, 0.35, 0.15))]
    return draw(side, rng).clip(0, 255).astype(np.uint8)
