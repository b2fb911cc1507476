"""An image file with nothing left in it but the picture."""

import re

import cv2

from .reading import read_image
from .writing import jpeg_bytes, png_bytes

_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_JFIF = b"\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"
_END, _SCAN, _COMMENT = 0xD9, 0xDA, 0xFE


def _bare_jpeg(data: bytes) -> bytes:
    """The same coded pixels, without EXIF, XMP, comments or anything that follows the picture."""
    kept = [b"\xff\xd8"]
    marker = _MARKER.search(data, 2)
    while marker and (kind := marker[0][1]) != _END:
        start = marker.start()
        end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
        marker = _MARKER.search(data, end)
        if kind == _SCAN:
            kept.append(data[start : marker.start() if marker else None])
        elif data.startswith(b"JFIF", start + 4):
            kept.append(_JFIF)  # its own may hold a thumbnail
        elif kind == 0xEE and end - start == 16:
            kept.append(data[start:end])  # Adobe's, which says how colour is coded
        elif not (0xE0 <= kind <= 0xEF or kind == _COMMENT):
            kept.append(data[start:end])
    return b"".join([*kept, b"\xff\xd9"])


def stripped(data: bytes, turned: bool) -> tuple[bytes, str]:
    """The upright sRGB picture as a file, and its suffix. `turned` if its EXIF turns it.

    A JPEG is recompressed only if its look depended on what was removed.
    """
    jpeg = data.startswith(b"\xff\xd8")
    if jpeg and not turned:
        bare = _bare_jpeg(data)
        if b"ICC_PROFILE" not in data:
            return bare, ".jpg"
        if cv2.absdiff(read_image(bare, 128)[0], read_image(data, 128)[0]).max() <= 2:
            return bare, ".jpg"
    pixels = read_image(data)[0]
    if jpeg or data[4:8] == b"ftyp":
        return jpeg_bytes(pixels, 97), ".jpg"
    return png_bytes(pixels), ".png"
