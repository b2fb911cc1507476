"""Writes a dataset's images, current masks, labels and review state in other tools' formats."""

import re
import uuid
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from shutil import rmtree
from typing import Any, Literal, Protocol

from ..errors import UserError
from ..imaging.arrays import Mask
from ..imaging.stripping import stripped
from ..imaging.writing import mask_png_bytes
from ..parallel import with_progress
from ..progress import Progress, silent
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from ..workspace.images import ImageRecord
from .coco import CocoWriter
from .cvat import CvatWriter
from .inputs import unique_keys
from .sheets import csv_bytes
from .sources import GB

type Format = Literal["isic", "coco", "cvat"]
type File = tuple[str, bytes]
MAX_DOWNLOAD_BYTES = 2 * GB
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|\.(?=[a-zA-Z]{3,5}$)')
"""What some system forbids in a name, and a dot that would pass for an extension's."""


class Writer(Protocol):
    image_folder: str

    def mask_files(self, image: ImageRecord, path: str, mask: Mask | None) -> list[File]:
        """Called from several threads. `path` is where the image itself was written."""

    def last_files(self) -> list[File]: ...


@dataclass
class IsicWriter:
    labels: Sequence[str]
    image_folder: str = "images"

    def mask_files(self, image: ImageRecord, path: str, mask: Mask | None) -> list[File]:
        name = f"masks/{Path(path).stem}_segmentation.png"
        return [] if mask is None else [(name, mask_png_bytes(mask))]

    def last_files(self) -> list[File]:
        return []


def _row(workspace: Workspace, dataset: Dataset, image: ImageRecord, key: str) -> dict[str, Any]:
    verdict = workspace.masks.history(image.id).last_verdict if image.review else None
    own = {
        "image": key,
        "label": image.label,
        "split": image.split,
        "lesion_id": image.lesion_id,
        "patient_id": image.patient_id,
        "mask_source": image.mask_source,
        "review": image.review,
        "reviewer": verdict and verdict.reviewer,
        "review_comment": verdict and verdict.comment,
        "original_name": image.name,
    }
    kept = {f"imported {k}" if k in own else k: value for k, value in image.metadata.items()}
    return own | kept | ({"synthetic": "yes"} if dataset.synthetic else {})


def _files(
    workspace: Workspace, dataset: Dataset, format: Format, progress: Progress
) -> Iterator[File]:
    import pandas as pd

    images = workspace.images.of(dataset.id)
    if not images:
        raise UserError(f"{dataset.name} has no images.")
    flat = [
        _UNSAFE.sub("_", key)[-70:].lstrip(". ") + ".x"
        for key in unique_keys([image.name for image in images])
    ]
    keys = unique_keys(flat)
    labels = sorted({image.label for image in images if image.label})
    writers: dict[str, Any] = {"isic": IsicWriter, "coco": CocoWriter, "cvat": CvatWriter}
    writer: Writer = writers[format](labels)

    def prepare(item: tuple[ImageRecord, str]) -> list[File]:
        image, key = item
        data, suffix = stripped(workspace.images.original(image), image.orientation != 1)
        path = f"{writer.image_folder}/{key}{suffix}"
        mask = workspace.masks.pixels(image.mask_id) if image.mask_id else None
        return [(path, data), *writer.mask_files(image, path, mask)]

    for files in with_progress(
        prepare, list(zip(images, keys, strict=True)), progress, "Exporting"
    ):
        yield from files
    yield from writer.last_files()
    rows = [_row(workspace, dataset, *pair) for pair in zip(images, keys, strict=True)]
    yield "labels.csv", csv_bytes(pd.DataFrame(rows))


def export_dataset(
    workspace: Workspace, dataset: Dataset, format: Format, out: Path, progress: Progress = silent
) -> None:
    """To a new folder, a .zip, or COCO's .json with the rest beside it. Overwrites nothing."""
    out = out.resolve()
    kind = "" if out.is_dir() else out.suffix.lower()
    beside = kind == ".json" and format == "coco"
    for target in [out, *(out.with_name(name) for name in ("images", "labels.csv") if beside)]:
        if target.is_file() or (target.is_dir() and any(target.iterdir())):
            raise UserError(f"{target} already exists. Export to a new or empty place.")
    folder = out.parent if beside or kind == ".zip" else out
    partial = folder / f".{uuid.uuid4().hex}.partial"
    partial.mkdir(parents=True)
    files = _files(workspace, dataset, format, progress)
    try:
        if kind == ".zip":
            with zipfile.ZipFile(partial / out.name, "w") as archive:
                for file in files:
                    _pack(archive, file)
        else:
            for name, data in files:
                path = partial / (out.name if beside and name == CocoWriter.NAME else name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
        for item in list(partial.iterdir()):
            item.replace(folder / item.name)
    finally:
        rmtree(partial)


def _pack(archive: zipfile.ZipFile, file: File) -> None:
    text = not file[0].endswith((".jpg", ".png"))
    archive.writestr(*file, zipfile.ZIP_DEFLATED if text else zipfile.ZIP_STORED)


def export_zip(
    workspace: Workspace, dataset: Dataset, format: Format, progress: Progress = silent
) -> bytes:
    """For a download, which is held in memory."""
    if workspace.images.bytes_stored(dataset.id) > MAX_DOWNLOAD_BYTES:
        raise UserError(
            f"{dataset.name} is over {MAX_DOWNLOAD_BYTES // GB} GB, too much for a download. "
            "Save it to a folder instead."
        )
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for file in _files(workspace, dataset, format, progress):
            _pack(archive, file)
    return buffer.getvalue()
