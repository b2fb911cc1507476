"""Masks as runs of equal pixels: small to store and send, and quick to sample at any size."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from .arrays import Array, Mask, Size, size_of


@dataclass(frozen=True)
class RunLengths:
    """`lengths` alternate background and lesion, background first, row by row."""

    size: Size
    lengths: Array

    @classmethod
    def encode(cls, mask: Mask) -> Self:
        flat = mask.ravel()
        changes = np.flatnonzero(flat[1:] != flat[:-1]) + 1
        lengths = np.diff(changes, prepend=[0, 0] if flat[0] else 0, append=flat.size)
        return cls(size_of(mask), lengths.astype(np.uint32))

    def decode(self, size: Size | None = None) -> Mask:
        """The mask at its own size, or its nearest pixels at another."""
        width, height = self.size
        values = np.arange(len(self.lengths)) % 2 == 1
        if size is None or size == self.size:
            return np.repeat(values, self.lengths).reshape(height, width)
        columns = ((np.arange(size[0]) + 0.5) * width / size[0]).astype(np.int64)
        rows = ((np.arange(size[1]) + 0.5) * height / size[1]).astype(np.int64)
        ends = np.cumsum(self.lengths, dtype=np.int64)
        return np.asarray(values[np.searchsorted(ends, rows[:, None] * width + columns, "right")])

    @property
    def area(self) -> int:
        return int(self.lengths[1::2].sum())

    def to_bytes(self) -> bytes:
        """zlib over little-endian uint32: width, height, then the lengths."""
        return zlib.compress(np.r_[self.size, self.lengths].astype("<u4").tobytes())

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        numbers = np.frombuffer(zlib.decompress(data), "<u4")
        return cls((int(numbers[0]), int(numbers[1])), numbers[2:])
