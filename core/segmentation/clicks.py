"""Correcting a mask with one click, through a network that sees the mask and every click."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ..imaging.arrays import Array, Image, Mask, Size, as_bytes, resize
from ..imaging.run_lengths import RunLengths
from ..networks.inference import Predict, predictor
from ..networks.model_file import SUFFIX, ModelFile
from ..paths import ASSETS
from .samples import FRAME, bounding_square, cut, paste, window_inside
from .unet import CERTAIN, enlarge

SHIPPED = ASSETS / "models" / f"clicks{SUFFIX}"
SIDE = 128
HINT_SIDE = SIDE // 4
HINT_CHANNELS = 7
CONTEXT = 1.7
"""The network sees this many times the extent of the mask and the clicks."""
LEAST_CHANGE = 0.0
"""A change spreads from the click only through pixels whose logit passes this."""


@dataclass(frozen=True)
class Click:
    x: int
    y: int
    inside: bool


def _in_frame(clicks: Sequence[Click], size: Size) -> Array:
    return (np.array([(click.x, click.y) for click in clicks]) + 0.5) * FRAME / size - 0.5


def _distances(points: Array, side: int) -> Array:
    """(points, side, side): from each point to each pixel."""
    axis = np.arange(side, dtype=np.float32)
    x, y = points.astype(np.float32).T[..., None, None]
    return np.sqrt((axis - x) ** 2 + (axis[:, None] - y) ** 2)


def network_input(
    frame: Image, mask: Mask, clicks: Sequence[Click], size: Size
) -> tuple[Array, Array, Array]:
    """The window on the frame, its pixels and its hints. `clicks` are in an image of `size`."""
    points = _in_frame(clicks, size)
    places = np.clip(points.round().astype(int), 0, FRAME - 1)
    x, y = places[-1]
    # The new click's distance from the outline says how far the outline is from right.
    other_side = np.argwhere(mask != mask[y, x])
    reach = np.hypot(*(other_side - (y, x)).T).min() if len(other_side) else FRAME / 4
    wanted = cv2.circle(as_bytes(mask), (int(x), int(y)), int(reach * clicks[-1].inside), 255, -1)
    wanted[places[:, 1], places[:, 0]] = 255
    centre_x, centre_y, extent = bounding_square(wanted > 0)
    view = window_inside(centre_x, centre_y, extent * CONTEXT, SIDE)

    scale = view[0, 0] * SIDE / HINT_SIDE
    distances = _distances((points - view[:, 2] + view[0, 0] / 2) / scale - 0.5, HINT_SIDE)
    inside = np.array([click.inside for click in clicks])
    hints = [resize(cut(as_bytes(mask), view, SIDE), (HINT_SIDE, HINT_SIDE)) / 127.5 - 1]
    for chosen in inside, ~inside:
        nearest = distances[chosen].min(axis=0, initial=FRAME)
        hints += [3 * np.exp(-0.5 * nearest**2), 2 * np.exp(-nearest / 4)]
    sign = 1 if inside[-1] else -1
    hints += [sign * 2 * np.clip(reach / scale - distances[-1] + 0.5, 0, 1)]
    hints += [sign * np.exp(-distances[-1] / 12)]
    return view, cut(frame, view, SIDE).astype(np.float32), np.dstack(hints).astype(np.float32)


def change_field(
    logits: Array, view: Array, mask: Mask, clicks: Sequence[Click], size: Size
) -> Array:
    """Over the frame, positive where the newest click should win: one region, around it."""
    inside = clicks[-1].inside
    field = paste(cv2.GaussianBlur(logits, (0, 0), 1) * (1 if inside else -1), view, -CERTAIN)
    distances = _distances(_in_frame(clicks, size), FRAME)
    for click, distance in zip(clicks, distances, strict=True):
        spot = 2 * (2 - distance)
        field = np.maximum(field, spot) if click.inside == inside else np.minimum(field, -spot)
    _, regions = cv2.connectedComponents(as_bytes((field > LEAST_CHANGE) & (mask != inside)))
    touched = regions[distances[-1] < 2]
    region = np.isin(regions, touched[touched > 0]) | (distances[-1] < 2)
    # Reaching a little past the region closes the seam with the full-size outline.
    beyond = cv2.distanceTransform(as_bytes(~region), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.minimum(field, 2 * (2 - cv2.GaussianBlur(beyond, (0, 0), 1)))


@cache
def warm_up() -> Predict:
    """Loads the shipped network, which the first click would otherwise wait for."""
    predict = predictor(ModelFile.read(SHIPPED))
    shapes = (1, SIDE, SIDE, 3), (1, HINT_SIDE, HINT_SIDE, HINT_CHANNELS)
    predict(*(np.zeros(shape, np.float32) for shape in shapes))
    return predict


def apply_click(
    image: Image,
    mask: RunLengths,
    clicks: Sequence[Click],
    painted: RunLengths | None = None,
    predict: Predict | None = None,
) -> RunLengths:
    """`mask` after the last of `clicks`, all in full-size pixels. `image` may be a small copy.

    Only one region changes, and only toward what the click asks. Earlier clicks hold, and so
    do `painted` pixels, except for a stroke that is itself clicked.
    """
    click = clicks[-1]
    small = mask.decode((FRAME, FRAME))
    view, pixels, hints = network_input(resize(image, (FRAME, FRAME)), small, clicks, mask.size)
    logits = (predict or warm_up())(pixels[None], hints[None])[0, ..., 0]
    change = enlarge(change_field(logits, view, small, clicks, mask.size), mask.size)
    if painted is not None and painted.area:
        kept = painted.decode()
        if kept[click.y, click.x]:
            cv2.floodFill(kept.view(np.uint8), None, (click.x, click.y), 0)
        np.greater(change, kept, out=change)
    for earlier in clicks:
        if earlier.inside != click.inside:
            change[earlier.y, earlier.x] = False
    change[click.y, click.x] = True
    merge = np.logical_or if click.inside else np.greater
    return RunLengths.encode(merge(mask.decode(), change, out=change))
