"""Image and mask files to arrays, as a viewer would show them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image
import pillow_heif
from PIL import ExifTags, ImageCms

from ..errors import UserError
from .arrays import Array, Image, Mask, Size, fit_within, size_of

IMAGE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp"),
    *(".heic", ".heif", ".dcm", ".dicom"),
}
MAX_PIXELS = 100_000_000
_FORMATS = "JPEG", "PNG", "BMP", "TIFF", "WEBP", "HEIF"

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
PIL.Image.MAX_IMAGE_PIXELS = None  # check_size refuses first, and names the size


class NotAMask(UserError):
    """The file holds a photograph."""


@dataclass(frozen=True)
class Picture:
    pixels: Image
    size: Size
    """Upright, at full size."""
    orientation: int
    """The EXIF orientation that turned the stored pixels upright."""


def check_size(size: Size) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise UserError(
            f"The image is {size[0]}×{size[1]} pixels, over the limit of {MAX_PIXELS // 10**6} MP."
        )


def turn_upright(stored: Array, orientation: int) -> Array:
    turned = stored.swapaxes(0, 1) if orientation > 4 else stored
    rows = -1 if orientation in (3, 4, 7, 8) else 1
    columns = -1 if orientation in (2, 3, 6, 7) else 1
    return np.require(turned[::rows, ::columns], requirements=["C", "W"])


def is_dicom(start: bytes) -> bool:
    return start[128:132] == b"DICM"


def _open_dicom(data: bytes) -> PIL.Image.Image:
    import pydicom
    from pydicom.pixels.processing import apply_color_lut, apply_modality_lut, apply_voi_lut
    from pydicom.pixels.utils import pixel_array

    file = pydicom.dcmread(BytesIO(data))
    if "PixelData" not in file:
        raise UserError("The DICOM file holds no picture.")
    check_size((file.Columns, file.Rows))
    values: Array = pixel_array(file, index=0)
    low, high = 0.0, 2.0**file.BitsStored - 1
    if file.PhotometricInterpretation == "PALETTE COLOR":
        values = apply_color_lut(values, file)
        high = 255 if values.max() < 256 else 65535
    elif values.ndim == 2:
        if file.BitsStored > 8 or "WindowCenter" in file:
            values = apply_voi_lut(apply_modality_lut(values, file), file)
            low, high = float(values.min()), max(float(values.max()), float(values.min()) + 1)
        if file.PhotometricInterpretation == "MONOCHROME1":
            low, high = high, low
    if (low, high) != (0, 255):
        values = np.rint((values.astype(np.float32) - low) * (255 / (high - low)))
    picture = PIL.Image.fromarray(values.astype(np.uint8, copy=False))
    picture.info["icc_profile"] = file.get("ICCProfile")
    return picture


@contextmanager
def _opened(source: bytes | Path) -> Iterator[PIL.Image.Image]:
    try:
        data = source if isinstance(source, bytes) else source.read_bytes()
    except OSError as error:
        raise UserError(f"The file cannot be read ({error.strerror}).") from error
    try:
        file = _open_dicom(data) if is_dicom(data) else PIL.Image.open(BytesIO(data), "r", _FORMATS)
        check_size(file.size)
        yield file
    except UserError:
        raise
    except PIL.UnidentifiedImageError as error:
        kinds = "JPEG, PNG, BMP, TIFF, WebP, HEIC or DICOM"
        raise UserError(f"The file is {f'not a {kinds} image' if data else 'empty'}.") from error
    except Exception as error:  # decoders raise a dozen types for a damaged file
        cause = " ".join(str(error).split())[:160]
        raise UserError(f"The image is damaged or cannot be decoded ({cause}).") from error


def _orientation(file: PIL.Image.Image) -> int:
    try:
        found = file.getexif().get(ExifTags.Base.Orientation)
    except SyntaxError, ValueError:  # viewers show a picture whose EXIF block is broken
        return 1
    return int(found) if found and found in range(1, 9) else 1


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> Any:
    """None where a viewer would change nothing: the profile is sRGB, or does not fit."""
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if ImageCms.getProfileDescription(source).startswith("sRGB IEC61966"):
            return None
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.buildTransform(source, srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except OSError, ImageCms.PyCMSError:
        return None


def _eight_bit(file: PIL.Image.Image) -> PIL.Image.Image:
    """Grey, RGB or CMYK, with white behind whatever is transparent."""
    if file.mode == "F" or file.mode.startswith("I"):
        values = np.nan_to_num(np.asarray(file, np.float32))
        peak = 65535 if ";16" in file.mode else values.max()
        white = next((level for level in (1, 255, 65535) if peak <= level), peak)
        return PIL.Image.fromarray(np.rint(values.clip(0) * (255 / white)).astype(np.uint8))
    if file.has_transparency_data:
        backdrop = PIL.Image.new("RGBA", file.size, "white")
        return PIL.Image.alpha_composite(backdrop, file.convert("RGBA")).convert("RGB")
    return file if file.mode in ("L", "RGB", "CMYK") else file.convert("RGB")


def _shrink(pixels: Array, extent: tuple[float, float], size: Size) -> Array:
    """`extent` is how many of the pixels the picture covers.

    A JPEG decoded at a fraction of its size ends in a part pixel, which must not stretch the
    picture against its mask.
    """
    if extent == size:
        return pixels
    across, down = size[0] / extent[0], size[1] / extent[1]
    # Up to half size, and at a preview's sharpness, bilinear looks the same and is far quicker.
    gentle = min(across, down) >= 0.5 and max(size) >= 500
    method = cv2.INTER_LINEAR if gentle else cv2.INTER_AREA
    return cv2.resize(pixels, None, fx=across, fy=down, interpolation=method)[: size[1], : size[0]]


def _in_srgb(pixels: Array, mode: str, profile: bytes | None) -> Image:
    transform = _to_srgb(profile, mode) if profile else None
    if mode == "RGB" and not transform:
        return pixels
    picture = PIL.Image.frombytes(mode, size_of(pixels), pixels.tobytes())
    return np.asarray(transform.apply(picture) if transform else picture.convert("RGB"))


def read_picture(source: bytes | Path, longest: int | None = None) -> Picture:
    with _opened(source) as file:
        orientation = file.info.get("original_orientation") or _orientation(file)
        size = file.size
        wanted = fit_within(size, longest or max(size))
        drafted = file.draft(None, wanted) if file.format in ("JPEG", "MPO") else None
        file.load()
        still_to_turn = _orientation(file)  # TIFF and HEIC are turned as they load
        flat = _eight_bit(file)
        pixels = _shrink(np.asarray(flat), drafted[1][2:] if drafted else flat.size, wanted)
        pixels = _in_srgb(pixels, flat.mode, file.info.get("icc_profile"))
    upright = size[::-1] if still_to_turn > 4 else size
    return Picture(turn_upright(pixels, still_to_turn), upright, orientation)


def read_image(source: bytes | Path, longest: int | None = None) -> tuple[Image, Size]:
    """The upright sRGB picture, shrunk to `longest` if given, and its full upright size."""
    picture = read_picture(source, longest)
    return picture.pixels, picture.size


def _mask_levels(file: PIL.Image.Image) -> Array:
    """uint8, brighter where there is lesion."""
    if file.mode == "F" or file.mode.startswith("I"):
        values = np.nan_to_num(np.asarray(file, np.float32)).clip(0)
        return np.ceil(values * (255 / (values.max() or 1))).clip(0, 255).astype(np.uint8)
    if file.mode in ("1", "L") or file.format == "JPEG":  # JPEG keeps brightness sharpest
        return np.asarray(file.convert("L"))
    red, green, blue, alpha = cv2.split(np.asarray(file.convert("RGBA")))
    colour = cv2.max(cv2.max(red, green), blue)
    painted = cv2.multiply(colour, alpha, scale=1 / 255)
    return alpha if alpha.min() < alpha.max() and not painted.any() else painted


def read_mask(source: bytes | Path) -> Mask:
    """Lesion is whatever is painted on the dark or transparent background."""
    with _opened(source) as file:
        file.load()
        levels = turn_upright(_mask_levels(file), _orientation(file))
    counts = cv2.calcHist([levels], [0], None, [256], [0, 256]).ravel()
    used = np.flatnonzero(counts)
    low, high = int(used[0]), int(used[-1])
    if len(used) == 1:
        return levels > 0
    if len(used) == 2 or (len(used) <= 8 and file.format != "JPEG") or high <= 3:
        return levels > low
    # Blurred edges: cut half way between the commonest dark level and the commonest bright one.
    middle = (low + high + 1) // 2
    dark, bright = int(counts[:middle].argmax()), middle + int(counts[middle:].argmax())
    # Away from its edge a mask is flat, which skin never is, even inside a black vignette.
    flat = counts[: dark + 3].sum() + counts[max(bright - 2, dark + 3) : bright + 3].sum()
    if dark > 40 or flat < 0.65 * levels.size:
        raise NotAMask("The file is a photograph, not a mask.")
    return levels > (dark + bright) // 2
