"""What the benchmarks share."""

import os
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from core.imaging.arrays import Image, Mask
from core.imaging.reading import read_image, read_mask
from core.networks.model_file import SUFFIX, ModelFile
from core.paths import ASSETS

DATA = Path(os.environ.get("LESIONLAB_DATA", "../shared/data"))


def shipped_unet() -> ModelFile:
    return ModelFile.read(ASSETS / "models" / f"unet{SUFFIX}")


def labelled(paths: Iterable[Path]) -> Iterator[tuple[Image, Mask]]:
    """Each image, and its mask from the `masks` folder beside `images`."""
    for path in paths:
        truth = path.parent.with_name("masks") / f"{path.stem}_segmentation.png"
        yield read_image(path)[0], read_mask(truth)


def isic2017(part: str) -> list[Path]:
    return sorted((DATA / "isic2017" / part / "images").glob("*.jpg"))


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    """After one run to warm up."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in row), "|")
    print(flush=True)
