"""Reads the fields of the editor's requests, and refuses any that is malformed."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from core.errors import UserError
from core.imaging.run_lengths import RunLengths
from core.workspace.images import ImageRecord
from core.workspace.queue import QueueFilter

from .context import open_workspace


class Gone(UserError):
    """What was asked for does not exist."""


def runs_json(runs: RunLengths | None) -> list[int] | None:
    return runs.lengths.tolist() if runs else None


class Fields:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values

    def text(self, name: str) -> str:
        return str(self._values.get(name) or "").strip()

    def flag(self, name: str) -> bool:
        return self._values.get(name) in (True, "true")

    def integer(self, name: str, most: int = 2**53) -> int:
        text = str(self._values.get(name))
        if not (text.isdecimal() and len(text) < 18 and int(text) <= most):
            raise UserError(f"The request's {name} is not a whole number from 0 to {most}.")
        return int(text)

    def optional(self, name: str) -> int | None:
        return None if self._values.get(name) is None else self.integer(name)

    def choice(self, name: str, known: Collection[str | None]) -> Any:
        if (value := self.text(name) or None) not in known:
            raise UserError(f"The request's {name} is not one of {', '.join(map(str, known))}.")
        return value

    def each(self, name: str) -> list[Fields]:
        items = self._values.get(name)
        if not (items and isinstance(items, list) and all(isinstance(i, dict) for i in items)):
            raise UserError(f"The request has no list of {name}.")
        return [Fields(item) for item in items]

    def mask(self, name: str, image: ImageRecord) -> RunLengths:
        lengths = self._values.get(name)
        if not (
            isinstance(lengths, list)
            and all(type(length) is int and length >= 0 for length in lengths)
            and all(lengths[1:])
            and sum(lengths) == image.width * image.height
        ):
            raise UserError(f"The request's {name} does not fit this image.")
        return RunLengths(image.size, np.array(lengths, np.uint32))

    def record(self) -> ImageRecord:
        image_id = self.integer("image")
        try:
            return open_workspace().images.get(image_id)
        except UserError as error:
            raise Gone(error) from error

    def image(self) -> ImageRecord:
        """Checked against the picture on screen, since a tab can outlive its workspace."""
        image = self.record()
        if image.file != self.text("file"):
            raise UserError("The app now serves another workspace, which does not have this image.")
        return image

    def queue_filter(self) -> QueueFilter:
        return QueueFilter(
            self.integer("dataset"),
            self.text("show"),
            **{name: self.text(name) or None for name in ("label", "split", "text", "reader")},
            threshold=self.integer("percent", 100) / 100,
        )
