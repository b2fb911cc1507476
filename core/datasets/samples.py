"""A drawn dataset, for trying the product with no images to hand."""

from ..imaging.synthetic import synthetic_lesion
from ..imaging.writing import jpeg_bytes, mask_png_bytes
from ..progress import Progress, silent
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from .batches import in_batches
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
    files: list[tuple[str, bytes]] = []
    for batch in in_batches(sample_files, range(count)):
        files += [file for pair in batch for file in pair]
        progress(0.7 * len(files) / (2 * count), "Drawing synthetic lesions")
    import_uploads(
        workspace,
        NAME,
        files,
        lambda share, stage: progress(0.7 + 0.3 * share, stage),
        synthetic=True,
    )
    return workspace.datasets.named(NAME)
