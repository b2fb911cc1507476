"""The demo's visitors: a private, small, temporary workspace for each, and what they may see."""

import shutil
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import UserError
from ..imaging.reading import read_image
from ..imaging.writing import jpeg_bytes
from ..workspace import Workspace
from ..workspace.images import ImageRecord

MOST_VISITORS = 300
IDLE_SECONDS = 30 * 60
UPLOAD_MB, SPACE_MB, SENT_MB = 25, 30, 300
"""One request; what a visitor keeps; all that they send."""
KEPT_SIDE = 1600


@dataclass
class Visitor:
    folder: Path
    last_seen: float = field(default_factory=time.monotonic)
    sent: int = 0
    shown: deque[str] = field(default_factory=lambda: deque(maxlen=2000))
    """The addresses of the pictures and downloads that their pages made."""
    _workspace: Workspace | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def workspace(self) -> Workspace:
        with self._lock:
            self._workspace = self._workspace or Workspace(self.folder)
            return self._workspace

    def check_space(self) -> None:
        used = sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())
        if used > SPACE_MB * 1e6:
            raise UserError(f"Your {SPACE_MB} MB of this demo are used up.")

    def add_image(
        self, dataset: str, name: str, data: bytes, synthetic: bool = False
    ) -> ImageRecord:
        """Only a reduced copy of the pixels is kept, with none of the file's private fields."""
        self.check_space()
        pixels, _ = read_image(data, KEPT_SIDE)
        home = self.workspace.datasets.ensure(dataset, synthetic)
        return self.workspace.images.add(home.id, Path(name).name[-100:], jpeg_bytes(pixels, 95))


class Room:
    def __init__(self, folder: Path) -> None:
        """`folder` is its alone."""
        self.folder = folder
        self._visitors: dict[str, Visitor] = {}
        self._lock = threading.Lock()
        self.published: int | None = None
        """The id of the owner's dataset on show. It lasts only as long as the demo."""

    def __len__(self) -> int:
        return len(self._visitors)

    @property
    def quiet_seconds(self) -> float:
        """Since any visitor did anything. 0 if there is none."""
        now = time.monotonic()
        return now - max((one.last_seen for one in [*self._visitors.values()]), default=now)

    def known(self, key: str) -> Visitor | None:
        return self._visitors.get(key)

    def admit(self, key: str) -> Visitor:
        """`key` is their secret, in letters and digits."""
        with self._lock:
            if key not in self._visitors:
                if len(self._visitors) >= MOST_VISITORS:
                    raise UserError("The demo is full. Try again in a few minutes.")
                self._visitors[key] = Visitor(self.folder / key)
            self._visitors[key].last_seen = time.monotonic()
            return self._visitors[key]

    def wipe(self) -> int:
        """Removes those who have been away too long, and gives their number."""
        with self._lock:
            now = time.monotonic()
            gone = [
                key for key, one in self._visitors.items() if now - one.last_seen >= IDLE_SECONDS
            ]
            for key in gone:
                shutil.rmtree(self._visitors.pop(key).folder, ignore_errors=True)
        return len(gone)
