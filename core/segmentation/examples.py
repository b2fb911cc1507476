"""Images and masks decoded once for training, on disk so that memory stays flat."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..imaging.arrays import Array, Image, Mask, resize, resize_mask
from ..imaging.spooling import spool
from .samples import FRAME


@dataclass(frozen=True)
class Examples:
    images: Array
    masks: Array

    def __len__(self) -> int:
        return len(self.images)

    @classmethod
    def collect(cls, pairs: Iterable[tuple[Image, Mask]], count: int, folder: Path) -> Examples:
        size = FRAME, FRAME
        layout = np.dtype([("image", "u1", (*size, 3)), ("mask", "?", size)])
        each = (np.array((resize(i, size), resize_mask(m, size)), layout) for i, m in pairs)
        rows = spool(each, folder) if count else np.empty(0, layout)
        return cls(np.asarray(rows["image"]), np.asarray(rows["mask"]))
