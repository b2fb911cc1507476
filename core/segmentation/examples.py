"""Images and masks decoded once for training, on disk so that memory stays flat."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..imaging.arrays import Array, Image, Mask, resize, resize_mask
from .samples import FRAME


@dataclass(frozen=True)
class Examples:
    images: Array
    masks: Array

    def __len__(self) -> int:
        return len(self.images)

    @classmethod
    def collect(cls, pairs: Iterable[tuple[Image, Mask]], count: int, folder: Path) -> "Examples":
        """The file behind them has no name, so it vanishes however the process ends."""
        with tempfile.TemporaryFile(dir=folder) as file:
            layout = np.dtype([("image", "u1", (FRAME, FRAME, 3)), ("mask", "?", (FRAME, FRAME))])
            for image, mask in pairs:
                file.write(resize(image, (FRAME, FRAME)).tobytes())
                file.write(resize_mask(mask, (FRAME, FRAME)).tobytes())
            file.flush()
            rows = np.memmap(file, layout, "r") if count else np.empty(0, layout)
        return cls(np.asarray(rows["image"]), np.asarray(rows["mask"]))
