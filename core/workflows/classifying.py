"""Class probabilities for files, and a heat map for an image."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..classification.classifier import Classifier
from ..datasets.inputs import image_files
from ..datasets.sheets import csv_bytes
from ..errors import UserError
from ..imaging.arrays import Image
from ..imaging.overlays import heat_map
from ..imaging.reading import read_image
from ..networks.model_file import ModelFile
from ..progress import Progress, silent
from ..workspace import Workspace
from ..workspace.files import write_atomically
from ..workspace.images import PREVIEW_SIDE
from ..workspace.models import StoredModel

if TYPE_CHECKING:
    from ..evaluation.explanations import Explainer


def default_classifier(workspace: Workspace) -> StoredModel | None:
    """The newest."""
    return next(iter(workspace.models.all("classifier")), None)


@lru_cache(maxsize=3)
def load_classifier(stored: Path) -> Classifier:
    """From a workspace's own file, whose content never changes."""
    return Classifier(ModelFile.read(stored))


@lru_cache(maxsize=2)
def _explainer(classifier: Classifier) -> "Explainer":
    from ..evaluation.explanations import Explainer

    return Explainer(classifier.model)


def grad_cam_overlay(classifier: Classifier, image: Image, target: int) -> Image | None:
    """None if no region speaks for class `target`. The first call imports TensorFlow."""
    heat = _explainer(classifier).grad_cam(classifier.inputs([image]), target)
    return None if heat is None else heat_map(image, heat)


def classify_files(
    classifier: Classifier, inputs: Sequence[Path], out: Path, progress: Progress = silent
) -> dict[str, Any]:
    """Writes a CSV row for each image. A file that cannot be read is skipped, with its reason."""
    import pandas as pd

    files = image_files(inputs)
    if out.exists() and any(out.samefile(file.path) for file in files):
        raise UserError(f"{out} is one of the images. Name a CSV file for the output.")
    keys: list[str] = []
    skipped: list[dict[str, str]] = []

    def readable() -> Iterator[Image]:
        for done, file in enumerate(files):
            progress(done / len(files), f"Classifying image {done + 1} of {len(files)}")
            try:
                pixels, _ = read_image(file.path, PREVIEW_SIDE)
            except (UserError, OSError) as error:
                skipped.append({"file": str(file.path), "reason": str(error)})
            else:
                keys.append(file.key)
                yield pixels

    table = pd.DataFrame(classifier.probabilities(readable()).round(8), columns=classifier.classes)
    if not keys:
        raise UserError(f"No image could be read. {skipped[0]['file']}: {skipped[0]['reason']}")
    table.insert(0, "image", keys, allow_duplicates=True)
    write_atomically(out, csv_bytes(table))
    return {"images": len(keys), "classes": classifier.classes, "out": str(out), "skipped": skipped}
