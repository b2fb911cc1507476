"""HAM10000 as the shipped classifier sees it: both copies, in parts that are fixed by lesion."""

import csv
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .common import DATA

FRAMES, CROPS = DATA / "ham10000" / "images", DATA / "ham10000-224"


@dataclass(frozen=True)
class Photo:
    path: Path
    label: str
    lesion: str
    part: str


def part_of(lesion: str) -> str:
    """A fifth of the lesions are for testing, and a ninth of the rest for validation."""
    number = int(hashlib.sha256(lesion.encode()).hexdigest(), 16)
    return "test" if number % 5 == 0 else "val" if number % 9 == 0 else "train"


def photos(*folders: Path) -> Iterator[Photo]:
    with (DATA / "ham10000" / "HAM10000_metadata.csv").open() as sheet:
        for row in csv.DictReader(sheet):
            for folder in folders:
                if (path := folder / f"{row['image_id']}.jpg").exists():
                    lesion = row["lesion_id"]
                    yield Photo(path, row["dx"].upper(), lesion, part_of(lesion))
