"""Image and mask files to arrays."""

from io import BytesIO
from pathlib import Path

import numpy as np
import PIL.Image
from PIL import ImageOps

from .arrays import Image, Mask, Size, fit_within, resize

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}


def read_image(source: bytes | Path, longest: int | None = None) -> tuple[Image, Size]:
    """The upright picture, shrunk to `longest` if given, and its full upright size."""
    file = PIL.Image.open(BytesIO(source) if isinstance(source, bytes) else source)
    upright = ImageOps.exif_transpose(file).convert("RGB")
    pixels = np.asarray(upright)
    return resize(pixels, fit_within(upright.size, longest or max(upright.size))), upright.size


def read_mask(source: bytes | Path) -> Mask:
    pixels = read_image(source)[0].max(axis=2)
    return np.asarray(pixels > pixels.max() / 2)
