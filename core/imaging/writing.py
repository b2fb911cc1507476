"""Arrays to image files, which carry nothing of an image but its pixels."""

import base64
import zlib
from pathlib import Path

import cv2

from .arrays import Image, Mask, as_bytes

_PNG_HEADER, _TEXT = 33, b"tEXtSoftware\0LesionLab"
_SIGNATURE = (len(_TEXT) - 4).to_bytes(4) + _TEXT + zlib.crc32(_TEXT).to_bytes(4)


def jpeg_bytes(image: Image, quality: int = 92) -> bytes:
    full_colour = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, *full_colour]
    return cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def jpeg_address(image: Image) -> str:
    """A `data:` URL."""
    return "data:image/jpeg;base64," + base64.b64encode(jpeg_bytes(image)).decode()


def png_bytes(image: Image) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()


def mask_png_bytes(mask: Mask) -> bytes:
    """8-bit grey, 0 and 255, as the ISIC challenges want."""
    return cv2.imencode(".png", as_bytes(mask))[1].tobytes()


def signed(png: bytes) -> bytes:
    """With a note that LesionLab made it."""
    return png[:_PNG_HEADER] + _SIGNATURE + png[_PNG_HEADER:]


def is_signed(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(_PNG_HEADER + len(_SIGNATURE)).endswith(_SIGNATURE)
