"""Files as other programs write them, made without the code under test."""

import zipfile
from functools import cache
from io import BytesIO

import numpy as np
import PIL.Image
import pydicom
from pydicom import uid

from core.imaging.synthetic import synthetic_lesion


def encoded(picture, kind="JPEG", **options):
    picture = PIL.Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    picture.save(buffer := BytesIO(), kind, **options)
    return buffer.getvalue()


def exif(orientation=1):
    tags = PIL.Image.Exif()
    tags[0x0112] = orientation
    tags[0x013B] = "SECRET photographer"
    tags[0x8825] = {1: "N", 2: (48.0, 8.0, 0.0)}
    return tags.tobytes()


def dicom(pixels, storage):
    file = pydicom.Dataset()
    file.PatientName, file.PatientID = "SECRET^Patient", "SECRET-17"
    file.SOPClassUID = uid.DermoscopicPhotographyImageStorage
    if storage == "YBR_FULL":
        file.set_pixel_data(np.asarray(PIL.Image.fromarray(pixels).convert("YCbCr")), storage, 8)
    else:
        file.set_pixel_data(pixels, "RGB", 8)
    if storage == "planar":
        file.PlanarConfiguration, file.PixelData = 1, pixels.transpose(2, 0, 1).tobytes()
    if storage == "JPEG":
        file.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
        file.PhotometricInterpretation = "YBR_FULL_422"
        file.PixelData = pydicom.encaps.encapsulate([encoded(pixels, quality=95, subsampling=1)])
        file["PixelData"].is_undefined_length = True
    file.save_as(buffer := BytesIO(), enforce_file_format=True)
    return buffer.getvalue()


@cache
def lesion(seed):
    return synthetic_lesion(seed, (128, 96))


def photo(seed, kind="JPEG", **options):
    return encoded(lesion(seed).image, kind, **options)


def mask(seed, kind="PNG"):
    return encoded(lesion(seed).mask * np.uint8(255), kind)


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder


def zipped(files):
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
