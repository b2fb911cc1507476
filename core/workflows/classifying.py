"""Class probabilities for files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..classification.classifier import Classifier
from ..datasets.inputs import InputFile, image_files
from ..datasets.sheets import csv_bytes
from ..errors import UserError
from ..imaging.arrays import Array, Image
from ..imaging.reading import read_image
from ..parallel import with_progress
from ..progress import Progress, silent
from ..workspace.files import write_atomically
from ..workspace.images import PREVIEW_SIDE

UNFAMILIAR = "This is unlike the images that the classifier learnt from, so it gives no class."


def probabilities_csv(keys: Sequence[str], classes: list[str], probabilities: Array) -> bytes:
    import pandas as pd

    table = pd.DataFrame(probabilities.round(8), columns=classes)
    table.insert(0, "image", keys, allow_duplicates=True)
    return csv_bytes(table)


def classify_files(
    classifier: Classifier, inputs: Sequence[Path], out: Path, progress: Progress = silent
) -> dict[str, Any]:
    """Writes a CSV row for each image. A file that cannot be read is skipped, with its reason."""
    files = image_files(inputs)
    if out.exists() and any(out.samefile(file.path) for file in files):
        raise UserError(f"{out} is one of the images. Name a CSV file for the output.")
    keys: list[str] = []
    skipped: list[dict[str, str]] = []

    def prepare(file: InputFile) -> tuple[InputFile, Image | str]:
        try:
            return file, classifier.prepared(read_image(file.path, PREVIEW_SIDE)[0])
        except UserError as error:
            return file, str(error)

    def readable() -> Iterator[Image]:
        for file, pixels in with_progress(prepare, files, progress, "Classifying"):
            if isinstance(pixels, str):
                skipped.append({"file": str(file.path), "reason": pixels})
            else:
                keys.append(file.key)
                yield pixels

    verdicts = classifier.verdicts_on_prepared(readable())
    if not keys:
        raise UserError(f"No image could be read. {skipped[0]['file']}: {skipped[0]['reason']}")
    write_atomically(out, probabilities_csv(keys, classifier.classes, verdicts.probabilities))
    return {
        "images": len(keys),
        "classes": classifier.classes,
        "out": str(out),
        "unfamiliar": [keys[position] for position in np.flatnonzero(verdicts.unfamiliar)],
        "skipped": skipped,
    }
