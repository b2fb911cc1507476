"""Augmented training views for segmenters: what users' photographs do to a lesion."""

import cv2
import numpy as np

from ..imaging.arrays import Array, Image, Mask, as_bytes, size_of

Random = np.random.Generator

FRAME = 256
"""Networks learn from and look at images squashed to a square of this side."""


def bounding_square(mask: Mask) -> tuple[float, float, float]:
    """Centre x, centre y and longer side of the box around a mask; the frame if it is empty."""
    x, y, width, height = cv2.boundingRect(as_bytes(mask))
    if not width:
        width, height = size_of(mask)
    return x + (width - 1) / 2, y + (height - 1) / 2, max(width, height)


def window(x: float, y: float, side: float, size: int, turn: Array | None = None) -> Array:
    """The 2x3 matrix from a `size`-pixel view to the square of `side` centred on (x, y)."""
    linear = (np.eye(2) if turn is None else turn) * side / size
    return np.c_[linear, (x, y) - linear @ np.full(2, (size - 1) / 2)]


def window_inside(x: float, y: float, side: float, size: int) -> Array:
    """An upright `window`, moved and sized to lie inside the frame and to keep some context."""
    side = float(np.clip(side, FRAME * 0.3, FRAME))
    x, y = np.clip((x, y), (side - 1) / 2, FRAME - (side + 1) / 2)
    return window(x, y, side, size)


def cut(array: Array, view: Array, size: int) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(array, view, (size, size), flags=flags, borderMode=cv2.BORDER_REFLECT_101)


def paste(logits: Array, view: Array, outside: float) -> Array:
    """Undoes `cut`: a view's values in their place in the frame."""
    frame, logits = (FRAME, FRAME), np.ascontiguousarray(logits)
    covered = cv2.warpAffine(np.ones(logits.shape, np.uint8), view, frame, flags=cv2.INTER_NEAREST)
    values = cv2.warpAffine(logits, view, frame, borderMode=cv2.BORDER_REPLICATE)
    return np.where(covered, values, np.float32(outside))


def random_turn(rng: Random, any_angle: bool) -> Array:
    """A rotation, perhaps a mirror, and a mild change of aspect ratio."""
    angle = rng.uniform(0, 2 * np.pi) if any_angle else rng.integers(4) * np.pi / 2
    stretch = np.exp(rng.uniform(-0.15, 0.15))
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return np.asarray(rotation @ np.diag([stretch * rng.choice([-1, 1]), 1 / stretch]))


def _random_window(mask: Mask, size: int, rng: Random) -> Array:
    frame = len(mask)
    kind = rng.random()
    if kind < 0.02:  # a corner, usually bare skin, so that an empty mask is a possible answer
        x, y = rng.choice([0.2, 0.8], 2) * frame
        side = 0.35 * frame
    elif kind < 0.5:
        x, y = frame / 2 + rng.uniform(-0.1, 0.1, 2) * frame
        side = frame * rng.uniform(0.75, 1.1)
    else:  # close up, down to a lesion that overflows the frame
        x, y, extent = bounding_square(mask)
        side = np.clip(extent * np.exp(rng.uniform(-0.1, 1.1)), frame / 4, frame * 1.05)
        x, y = (x, y) + rng.uniform(-0.12, 0.12, 2) * side
    room = max(0.0, (frame - side) / 2) + 0.05 * side
    x, y = np.clip((x, y), frame / 2 - room, frame / 2 + room)
    return window(x, y, side, size, random_turn(rng, any_angle=rng.random() < 0.5))


def recolour(image: Image, rng: Random) -> Image:
    """Another camera: white balance, exposure, saturation, contrast, focus and noise."""
    grey = np.full((3, 3), 1 / 3)
    mix = grey + (np.eye(3) - grey) * np.exp(rng.normal(0, 0.2)) + rng.normal(0, 0.025, (3, 3))
    mix *= np.exp(rng.normal(0, 0.06, (3, 1)) + rng.normal(0, 0.1))
    contrast = np.exp(rng.normal(0, 0.2))
    offset = (1 - contrast) * mix @ cv2.mean(image)[:3]
    image = cv2.transform(image, np.c_[mix * contrast, offset])
    if rng.random() < 0.4:
        sharpness = rng.uniform(-1, 1.2)
        blurred = cv2.GaussianBlur(image, (5, 5), 1)
        image = cv2.addWeighted(image, 1 + sharpness, blurred, -sharpness, 0)
    if rng.random() < 0.15:
        noise = rng.standard_normal(image.shape, np.float32) * rng.uniform(1, 5)
        image = cv2.add(image, noise, dtype=cv2.CV_8U)
    return image


def _field_of_view(size: int, rng: Random) -> Array:
    """1 inside a dermatoscope's circle (an ellipse, once squashed to a square), 0 outside."""
    axis = np.linspace(-1, 1, size, dtype=np.float32)
    squash = rng.uniform(1, 1.5)
    x, y = (axis + rng.normal(0, 0.04)) * squash, axis + rng.normal(0, 0.04)
    distance = np.hypot(x[None], y[:, None])
    radius = rng.uniform(0.85, 0.95 * np.hypot(squash, 1))
    light = np.clip((radius - distance) / rng.uniform(0.02, 0.3), 0, 1).astype(np.float32)
    return light.T if rng.random() < 0.5 else light


def training_view(image: Image, mask: Mask, size: int, rng: Random) -> tuple[Image, Array]:
    """One random view of a square image, and the share of each of its pixels that is lesion."""
    view = _random_window(mask, size, rng)
    image = recolour(cut(image, view, size), rng)
    truth = cut(as_bytes(mask), view, size) / np.float32(255)
    if rng.random() < 0.15:
        light = _field_of_view(size, rng)
        dark = rng.uniform(0, 25)
        image = (dark + (image - np.float32(dark)) * light[..., None]).astype(np.uint8)
        truth *= light > 0.25
    return image, truth
