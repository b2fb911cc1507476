"""The only code that touches the database and the stored files."""

import os
import shutil
import sqlite3
from pathlib import Path

from platformdirs import user_data_path

from ..errors import DISK_FULL, READ_ONLY, UserError
from .database import Database
from .datasets import Datasets
from .files import Files
from .gallery import Gallery
from .images import Images
from .masks import Masks
from .models import Models
from .preferences import Preferences
from .runs import Runs


class Workspace:
    """One folder that holds everything a user has made. Any number of processes may open it."""

    def __init__(self, folder: Path | None = None) -> None:
        chosen = folder or os.environ.get("LESIONLAB_WORKSPACE")
        self.folder = Path(chosen or user_data_path("LesionLab", False)).expanduser().resolve()
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            database = Database(self.folder / "lesionlab.sqlite3")
        except (OSError, sqlite3.Error) as error:
            cause = self._obstacle() or error
            raise UserError(f"Cannot open the workspace {self.folder}: {cause}") from error
        self.transaction = database.transaction
        self.files = Files(self.folder / "files")
        self.datasets = Datasets(database, self.files)
        self.images = Images(database, self.files)
        self.gallery = Gallery(database)
        self.masks = Masks(database)
        self.runs = Runs(database, self.folder / "runs")
        self.preferences = Preferences(database)
        self.models = Models(database, self.files)

    def _obstacle(self) -> str | None:
        """SQLite calls these only "disk I/O error" and "unable to open"."""
        if not self.folder.is_dir():
            return None
        if not os.access(self.folder, os.W_OK):
            return READ_ONLY
        return DISK_FULL if self.disk_is_full() else None

    def disk_is_full(self) -> bool:
        return shutil.disk_usage(self.folder).free < 2**18
