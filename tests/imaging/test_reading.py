import struct
import zlib
from io import BytesIO

import numpy as np
import PIL.Image
import pydicom
import pytest
import tifffile
from PIL import ImageCms, ImageOps

from core.errors import UserError
from core.imaging.reading import NotAMask, read_image, read_mask
from core.imaging.stripping import stripped
from core.imaging.synthetic import synthetic_lesion
from tests.datasets.files import dicom, encoded, exif

LESION = synthetic_lesion(3, (160, 120))
PICTURE = PIL.Image.fromarray(LESION.image)


def error(pixels, expected):
    assert pixels.shape == np.shape(expected) and pixels.dtype == np.uint8
    return np.abs(pixels.astype(int) - expected).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "TIFF", "WEBP", "HEIF"])
def test_each_format_gives_the_picture(kind):
    pixels, size = read_image(
        encoded(PICTURE, kind, quality=95) if kind != "TIFF" else encoded(PICTURE, kind)
    )
    assert size == (160, 120)
    assert error(pixels, LESION.image) < 3


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF"])
def test_each_orientation_comes_out_upright(kind, orientation):
    tagged = PICTURE.copy()
    tagged.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(tagged)
    data = encoded(PICTURE, kind, exif=exif(orientation))
    pixels, size = read_image(data)
    small, same_size = read_image(data, 40)
    assert size == same_size == upright.size
    assert error(pixels, np.asarray(upright)) < 5
    assert error(small, np.asarray(upright.reduce(4))) < 5
    assert error(read_image(stripped(data, orientation != 1)[0])[0], pixels) < 2


def test_a_phone_jpeg_with_a_second_picture_and_odd_sides_shrinks_in_place():
    large = PICTURE.resize((1003, 757))
    data = encoded(large, "MPO", save_all=True, append_images=[PICTURE], exif=exif(6), quality=95)
    pixels, size = read_image(data, 100)
    assert size == (757, 1003)
    assert error(pixels, np.rot90(np.asarray(large.resize((100, 75), PIL.Image.HAMMING)), -1)) < 3
    assert (
        stripped(encoded(large, "MPO", save_all=True, append_images=[PICTURE]), False)[0].count(
            b"\xff\xd8"
        )
        == 1
    )


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("L", "JPEG"), ("P", "PNG"), ("CMYK", "JPEG"), ("CMYK", "TIFF"), ("1", "PNG")],
)
@pytest.mark.parametrize("longest", [None, 80])
def test_colour_modes(mode, kind, longest):
    converted = PICTURE.convert(mode)
    expected = converted.convert("RGB").reduce(2 if longest else 1)
    data = encoded(converted, kind, **({"quality": 95} if kind == "JPEG" else {}))
    assert error(read_image(data, longest)[0], np.asarray(expected)) < 3


def test_transparent_pixels_are_white():
    rgba = np.dstack([LESION.image, LESION.mask * np.uint8(255)])
    expected = np.where(LESION.mask[..., None], LESION.image, 255)
    assert error(read_image(encoded(rgba, "PNG"))[0], expected) == 0


def test_sixteen_bits_are_scaled_not_clipped():
    deep = LESION.image.astype(np.uint16) * 257
    assert error(read_image(encoded(deep[..., 0], "PNG"))[0], LESION.image[..., [0, 0, 0]]) == 0
    tifffile.imwrite(file := BytesIO(), deep, photometric="rgb")
    assert error(read_image(file.getvalue())[0], LESION.image) == 0


def test_a_colour_profile_is_applied_on_reading_and_on_export():
    # With red's and blue's primaries exchanged, the stored channels must come out exchanged.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    data = encoded(PICTURE, "JPEG", icc_profile=swapped, quality=95)
    assert error(read_image(data)[0], LESION.image[..., ::-1]) < 3
    assert error(read_image(stripped(data, False)[0])[0], LESION.image[..., ::-1]) < 3
    assert error(read_image(encoded(PICTURE, "PNG", icc_profile=b"broken"))[0], LESION.image) == 0


@pytest.mark.parametrize("storage", ["RGB", "planar", "YBR_FULL", "JPEG"])
def test_dicom(storage):
    assert error(read_image(dicom(LESION.image, storage))[0], LESION.image) < 3


def test_dicom_whose_zero_is_white():
    file = pydicom.dcmread(BytesIO(dicom(LESION.image, "RGB")))
    file.set_pixel_data(255 - LESION.image[..., 0], "MONOCHROME1", 8)
    file.save_as(buffer := BytesIO())
    assert error(read_image(buffer.getvalue())[0], LESION.image[..., [0, 0, 0]]) == 0


def test_a_huge_image_is_refused_from_its_header():
    data = bytearray(encoded(PICTURE, "PNG"))
    data[16:24] = struct.pack(">II", 12_000, 9_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(UserError, match=r"12000×9000.*100 MP"):
        read_image(bytes(data))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>", "not a JPEG"),
        (encoded(PICTURE)[:1500], "damaged"),
        (dicom(LESION.image, "RGB")[:900], "damaged"),
    ],
    ids=["empty", "text", "cut JPEG", "cut DICOM"],
)
def test_bad_files_name_their_fault(data, cause):
    with pytest.raises(UserError, match=cause):
        read_image(data, 64)


def painted(*colour):
    return LESION.mask[..., None] * np.array(colour, np.uint8)


def paletted(*palette):
    image = PIL.Image.fromarray(LESION.mask.astype(np.uint8))
    image.putpalette(palette)
    return image


MASKS = {
    "0/1": LESION.mask.astype(np.uint8),
    "0/255": LESION.mask * np.uint8(255),
    "1-bit": LESION.mask,
    "16-bit 0/1": LESION.mask.astype(np.uint16),
    "palette": paletted(0, 0, 0, 128, 0, 0),
    "palette, purple and yellow": paletted(68, 1, 84, 253, 231, 36),
    "dark blue": painted(0, 0, 90),
    "two colours": painted(255, 255, 255)
    // np.where(np.arange(160) < 80, 1, 4).astype("u1")[:, None],
    "black on transparent": painted(0, 0, 0, 255),
    "opaque RGBA": painted(255, 0, 0, 0) + np.array([0, 0, 0, 255], np.uint8),
}


@pytest.mark.parametrize("kind", MASKS)
def test_masks_of_each_kind_are_the_same(kind):
    assert np.array_equal(read_mask(encoded(MASKS[kind], "PNG")), LESION.mask)


@pytest.mark.parametrize(
    ("colour", "wrong"), [((255, 255, 255), 0), ((255, 0, 0), 3), ((0, 128, 0), 3)]
)
def test_jpeg_blur_does_not_move_a_mask(colour, wrong):
    assert (read_mask(encoded(painted(*colour), quality=75)) != LESION.mask).sum() <= wrong


def test_blank_and_full_masks():
    assert not read_mask(encoded(np.zeros((9, 9), np.uint8))).any()
    assert read_mask(encoded(np.full((9, 9), 255, np.uint8), "PNG")).all()


@pytest.mark.parametrize("seed", range(8))
def test_a_photograph_is_no_mask(seed):
    with pytest.raises(NotAMask):
        read_mask(encoded(synthetic_lesion(seed, (160, 120)).image))
