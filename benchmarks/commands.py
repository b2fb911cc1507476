"""Each command's time and peak memory, on small and large inputs: `... commands FOLDER`.

FOLDER must be new. The large dataset stays in it, for `benchmarks.pages`.
"""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from core.imaging.reading import read_image
from core.imaging.writing import jpeg_bytes, mask_png_bytes

from .common import print_table
from .ham10000 import CROPS
from .importing import generate

PHOTOS = {"0.05 MP": (256, 192), "24 MP": (6000, 4000)}
COMMANDS = {
    "import": "import @in --name set",
    "datasets split": "datasets split set",
    "segment": "segment @in --out @masks",
    "score": "score @in @masks",
    "propose": "propose set",
    "search": "search set --trials 3",
    "classify": "classify @in --out @classes.csv",
    "evaluate": "evaluate classifier-2 set",
    "helps": "helps set --pipeline median --measure hmb-mas",
    "train": "train set --recipe fine-tune --epochs 1",
    "export": "export set --out @export",
    "datasets": "datasets",
    "runs": "runs",
    "models": "models",
}
"""In an order that gives each what it needs. @ is the input's own folder."""
LIGHTER = {
    "segment": "--method hmb-mas-refined",
    "propose": "--method hmb-mas-refined",
    "search": "--backbone mobilenetv3-small --size 64 --set epochs=3",
    "classify": "--model classifier-2",
}
"""For the large dataset, on which the default networks' arithmetic would take hours."""
# A process of its own, since a child's peak memory starts from its parent's.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(f"{time.perf_counter() - start:.1f} s, {peak:,.0f} MB")
sys.exit(done.returncode and done.stderr.decode())
"""


def photo(number: int, size: tuple[int, int]) -> bytes:
    """A real lesion, enlarged, since the classifier would decline a drawn one."""
    pixels, _ = read_image(sorted(CROPS.iterdir())[number])
    return jpeg_bytes(cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC))


def timed(folder: Path, line: str) -> str:
    """A run's worker is a child that has been waited for, so its memory counts."""
    command = [sys.executable, "-S", "-c", STOPWATCH, sys.executable, "-m", "core.cli"]
    environment = os.environ | {"LESIONLAB_WORKSPACE": str(folder / "workspace")}
    words = [word.replace("@", f"{folder}/") for word in line.split()]
    return subprocess.check_output([*command, *words], env=environment, text=True).strip()


def on(folder: Path, options: dict[str, str]) -> Iterator[str]:
    for name, line in COMMANDS.items():
        result = timed(folder, f"{line} {options.get(name, '')}")
        print(f"{folder.name}, {name}: {result}", file=sys.stderr)
        yield result


def main(root: Path, large: int, moderate: int) -> None:
    root.mkdir(parents=True)
    print("--help:", timed(root, "--help"))
    columns = {}
    for title, size in PHOTOS.items():
        blank, radius = np.zeros(size[::-1], np.uint8), size[1] // 3
        disc = mask_png_bytes(cv2.circle(blank, (size[0] // 2, size[1] // 2), radius, 1, -1) > 0)
        for number in range(10):
            home = root / title / "in" / ["nevus", "melanoma"][number % 2]
            home.mkdir(parents=True, exist_ok=True)
            (home / f"{number}.jpg").write_bytes(photo(number, size))
            (home / f"{number}_mask.png").write_bytes(disc)
        columns[f"10 at {title}"] = [*on(root / title, {})]
    generate(root / "moderate" / "in", moderate)
    columns[f"{moderate:,} tiny"] = [*on(root / "moderate", {})]
    generate(root / "large" / "in", large)
    columns[f"{large:,} tiny"] = [*on(root / "large", LIGHTER)]
    print_table(["Command", *columns], zip(COMMANDS, *columns.values(), strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--large", type=int, default=100_000)
    parser.add_argument("--moderate", type=int, default=300, help="with the default networks")
    options = parser.parse_args()
    main(options.folder.resolve(), options.large, options.moderate)
