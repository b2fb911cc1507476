"""Small, seeded datasets on disk as `train/CLASS/` and `test/CLASS/`, and commands run on them."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from .common import DATA
from .ham10000 import CROPS, photos


def lesionlab(workspace: Path, *arguments: object) -> dict[str, Any]:
    command = [sys.executable, "-m", "core.cli", *map(str, arguments)]
    done = subprocess.run([*command, "--workspace", workspace, "--json"], capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return json.loads(done.stdout)


def _copy(files: list[Path], count: int, folder: Path, label: str | None = None) -> None:
    for chosen in np.random.default_rng(0).permutation(len(files))[:count]:
        file = files[chosen]
        (home := folder / (label or file.parent.name)).mkdir(parents=True, exist_ok=True)
        (home / file.name).write_bytes(file.read_bytes())


def benign_malignant(folder: Path, count: int = 600) -> Path:
    """`count` of its training images, and its whole test folder."""
    for part, most in ("train", count), ("test", 660):
        _copy(sorted((DATA / "benign-malignant" / part).glob("*/*.jpg")), most, folder / part)
    return folder


def ham10000(folder: Path) -> Path:
    """One 224×224 crop for each lesion: up to 105 of each class, and 100 of its test lesions."""
    groups: dict[tuple[bool, str], dict[str, Path]] = defaultdict(dict)
    for photo in photos(CROPS):
        groups[photo.part == "test", photo.label][photo.lesion] = photo.path
    for (test, label), files in groups.items():
        part, most = ("test", 100) if test else ("train", 105)
        _copy(list(files.values()), most, folder / part, label)
    return folder
