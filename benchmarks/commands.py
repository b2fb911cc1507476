"""Each command's time and peak memory, on a small and a large input."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from core.imaging.reading import read_image
from core.imaging.writing import jpeg_bytes

from .common import print_table
from .ham10000 import CROPS
from .importing import generate

PHOTOS = {"0.05 MP": (256, 192), "24 MP": (6000, 4000)}


def photo(number: int, size: tuple[int, int]) -> bytes:
    """A real lesion, enlarged, since the classifier would decline a drawn one."""
    pixels, _ = read_image(sorted(CROPS.iterdir())[number])
    return jpeg_bytes(cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC))


def timed(workspace: Path, *arguments: object) -> str:
    """A run's worker is a child that has been waited for, so its memory counts."""
    command, quiet = [sys.executable, "-m", "core.cli", *map(str, arguments)], subprocess.DEVNULL
    start, environment = time.perf_counter(), os.environ | {"LESIONLAB_WORKSPACE": str(workspace)}
    process = subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return f"{time.perf_counter() - start:.2f} s, {usage.ru_maxrss / 1024:.0f} MB"


def on_files(folder: Path) -> list[str]:
    masks = folder / "masks"
    commands = [
        ["import", folder / "in", "--name", "set"],
        ["segment", folder / "in", "--out", masks],
        ["score", masks, masks],
        ["classify", folder / "in", "--out", folder / "out.csv"],
        ["export", "set", "--format", "isic", "--out", folder / "export"],
    ]
    return [timed(folder / "workspace", *command) for command in commands]


def main(large: int) -> None:
    with TemporaryDirectory() as temporary:
        root, columns = Path(temporary), {}
        print("--help:", timed(root, "--help"))
        for title, size in PHOTOS.items():
            (root / title / "in").mkdir(parents=True)
            for seed in range(10):
                (root / title / "in" / f"{seed}.jpg").write_bytes(photo(seed, size))
            columns[f"10 at {title}"] = on_files(root / title)
        generate(root / "many" / "in", large)
        columns[f"{large:,} tiny"] = on_files(root / "many")
    names = "import", "segment", "score", "classify", "export"
    print_table(["Command", *columns], zip(names, *columns.values(), strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=1000, help="images in the large folder")
    main(parser.parse_args().large)
