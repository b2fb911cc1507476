"""A drawn dataset, for trying the product with no images to hand."""

from ..imaging.synthetic import synthetic_lesion
from ..imaging.writing import jpeg_bytes, mask_png_bytes
from ..parallel import with_progress
from ..progress import Progress, silent, within
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from .importing import import_uploads

NAME = "Synthetic samples"


def sample_files(seed: int) -> list[tuple[str, bytes]]:
    """An image and its mask."""
    lesion = synthetic_lesion(seed)
    stem = f"{lesion.label}/synthetic_{seed + 1:02}"
    return [
        (f"{stem}.jpg", jpeg_bytes(lesion.image)),
        (f"{stem}_segmentation.png", mask_png_bytes(lesion.mask)),
    ]


def add_samples(workspace: Workspace, progress: Progress = silent, count: int = 60) -> Dataset:
    """Labelled, with true masks. Adding them again doubles nothing."""
    drawn = with_progress(sample_files, range(count), within(progress, 0, 2), "Drawing")
    files = [file for pair in drawn for file in pair]
    import_uploads(workspace, NAME, files, within(progress, 1, 2), synthetic=True)
    return workspace.datasets.named(NAME)
