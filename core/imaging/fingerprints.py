"""A few bits that stay the same when a picture is resized, recompressed or centre-cropped.

The grey picture is cut into rings about its centre, each a fixed share smaller than the last, and
a ring gives one word: the signs of its first harmonics. A centre crop only drops the outer words.
Brightness, contrast and colour are all discarded, so the picture cannot be rebuilt.
"""

import zlib

import cv2
import numpy as np

from .arrays import Array, Image

VIEWS = 2
RINGS = 30
RING_STEP = 1.06

_SIDE = 128
_ANGLES = np.arange(128) * 2 * np.pi / 128
_CIRCLES = np.arange(3 * RINGS + 3) / 3
_RADII = (_SIDE / 2 - 1) * RING_STEP ** -_CIRCLES[:, None]
_X = ((_SIDE - 1) / 2 + _RADII * np.cos(_ANGLES)).astype(np.float32)
_Y = ((_SIDE - 1) / 2 + _RADII * np.sin(_ANGLES)).astype(np.float32)
# Rings overlap, so that a crop that falls between two steps still matches the nearer.
_BLEND = np.exp(-(((_CIRCLES - np.arange(RINGS)[:, None] - 0.8) / 0.9) ** 2)).astype(np.float32)
# The first harmonic is mostly the lamp, which many pictures share.
_PHASES = _ANGLES[:, None] * np.arange(2, 18)
_WAVES = np.stack([np.cos(_PHASES), np.sin(_PHASES)], axis=2).reshape(-1, 32).astype(np.float32)
_DITHER = np.random.default_rng(0).normal(0, 0.05, 2**16 + RINGS * 32).astype(np.float32)


def fingerprint(image: Image) -> bytes:
    """Two views, as `words` reads them: the whole frame squashed square, and its centre square.

    A square picture's second view supposes that it was squashed from 4:3, as many datasets were.
    """
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    height, width = grey.shape
    across, down = (max(1, width * 3 // 4), height) if width == height else (min(grey.shape),) * 2
    # A crop's corner may fall between pixels, and a half-pixel shift costs bits.
    middle = (width - 1) / 2, (height - 1) / 2
    views = grey, cv2.getRectSubPix(grey, (across, down), middle)
    signs = []
    for view in views:
        method = cv2.INTER_AREA if min(view.shape) >= _SIDE else cv2.INTER_LINEAR
        small = cv2.resize(view, (_SIDE, _SIDE), interpolation=method)
        circles = cv2.remap(small.astype(np.float32), _X, _Y, cv2.INTER_LINEAR)
        # Flat areas get bits of their own, or all blank pictures would match each other.
        start = zlib.crc32(small.tobytes()) % 2**16
        signs.append((_BLEND @ (circles @ _WAVES)).ravel() > _DITHER[start : start + RINGS * 32])
    return np.packbits(signs, bitorder="little").tobytes()


def words(fingerprints: bytes) -> Array:
    """Joined fingerprints as (pictures, VIEWS, RINGS) uint32, outer ring first."""
    return np.frombuffer(fingerprints, "<u4").reshape(-1, VIEWS, RINGS)
