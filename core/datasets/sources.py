"""The files of a folder, a zip or an upload, listed alike. A zip is read in place, not unpacked."""

import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path

from ..errors import UserError
from ..ordering import natural
from .names import is_junk

GB = 10**9
MAX_FILE_BYTES = GB
MAX_ARCHIVE_BYTES = 200 * GB
MAX_EXPANSION = 200
"""Times its own size that an archive may expand, once it passes a gigabyte."""


@dataclass(frozen=True, slots=True)
class Skipped:
    file: str
    reason: str


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    """The path inside its source, with forward slashes."""
    size: int
    load: Callable[[], bytes]

    def read(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            raise UserError(f"The file is over the limit of {MAX_FILE_BYTES // GB} GB.")
        try:
            return self.load()
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise UserError(f"The file cannot be read ({cause}).") from error


def _tidy(name: str) -> str:
    """macOS spells accents in two characters, and a disk may hold names that are not text."""
    text = name.encode(errors="replace").decode().replace("\\", "/")
    return unicodedata.normalize("NFC", text)


def _read_file(path: str) -> bytes:
    return Path(path).read_bytes()


def walk(folder: Path, skipped: list[Skipped]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each file below `folder` with its relative name, junk aside. Links are followed once."""
    visited = set()
    pending = [("", folder)]
    while pending:
        prefix, current = pending.pop()
        try:
            if (real := current.resolve()) in visited or (real / "lesionlab.sqlite3").exists():
                continue
            visited.add(real)
            found = sorted(os.scandir(current), key=lambda item: natural(item.name))
        except OSError as error:
            skipped.append(Skipped(prefix or current.name, f"{error.strerror}."))
            continue
        below = []
        for item in found:
            name = prefix + _tidy(item.name)
            if is_junk(item.name):
                continue
            if item.is_dir():
                below.append((name + "/", Path(item)))
            elif item.is_file():
                yield name, item
            else:
                skipped.append(Skipped(name, "It is a broken link, or not an ordinary file."))
        pending += reversed(below)


class Source(ExitStack):
    """Its entries can be read until it is closed."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.skipped: list[Skipped] = []

    def add_path(self, path: Path) -> None:
        if path.is_dir():
            for name, item in walk(path, self.skipped):
                if not name.lower().endswith(".zip"):
                    load = partial(_read_file, item.path)
                    self.entries.append(Entry(name, item.stat().st_size, load))
                elif Path(item).with_suffix("").is_dir():
                    self.skipped.append(Skipped(name, "Its unpacked folder was read instead."))
                else:
                    self._add_among_others(name, Path(item))
        elif not path.is_file():
            raise UserError(f"There is no file or folder at {path}.")
        elif path.suffix.lower() == ".zip":
            self._add_archive(path.name, path, path.stat().st_size, "")
        else:
            self.entries.append(Entry(_tidy(path.name), path.stat().st_size, path.read_bytes))

    def add_uploads(self, files: list[tuple[str, bytes]]) -> None:
        files = [(_tidy(name), data) for name, data in files if not is_junk(_tidy(name))]
        archives = sum(name.lower().endswith(".zip") for name, _ in files)
        for name, data in files:
            if name.lower().endswith(".zip"):
                self._add_among_others(name, data, as_folder=archives > 1)
            else:
                self._add(Entry(name, len(data), partial(bytes, data)))

    def _add(self, entry: Entry) -> None:
        if entry.name.startswith("/") or entry.name[1:3] == ":/" or ".." in entry.name.split("/"):
            self.skipped.append(Skipped(entry.name, "Its path leaves the archive's folder."))
        elif not is_junk(entry.name):
            self.entries.append(entry)

    def _add_among_others(self, name: str, file: Path | bytes, as_folder: bool = True) -> None:
        prefix = name[:-4] + "/" if as_folder else ""
        try:
            if isinstance(file, bytes):
                self._add_archive(name, BytesIO(file), len(file), prefix)
            else:
                self._add_archive(name, file, file.stat().st_size, prefix)
        except UserError as error:
            self.skipped.append(Skipped(name, str(error)))

    def _add_archive(self, name: str, file: Path | BytesIO, packed: int, prefix: str) -> None:
        try:
            try:
                archive = zipfile.ZipFile(file, metadata_encoding="utf-8")  # macOS sets no flag
            except UnicodeDecodeError:
                archive = zipfile.ZipFile(file)
        except (OSError, ValueError, zipfile.BadZipFile, NotImplementedError) as error:
            raise UserError(f"{name} is not a whole zip file. Was its download cut?") from error
        self.enter_context(archive)
        members = [member for member in archive.infolist() if not member.is_dir()]
        expanded = sum(member.file_size for member in members)
        limit = min(MAX_ARCHIVE_BYTES, max(GB, MAX_EXPANSION * packed))
        if expanded > limit:
            raise UserError(
                f"{name} expands to {expanded / GB:.1f} GB, past the limit of {MAX_EXPANSION} "
                f"times its size or {MAX_ARCHIVE_BYTES // GB} GB."
            )
        if any(member.flag_bits & 1 for member in members):
            raise UserError(f"{name} is protected by a password. Unpack it first.")
        for member in sorted(members, key=lambda member: natural(member.filename)):
            inner = _tidy(member.filename).removeprefix("./")
            outside = inner.startswith("/") or inner[1:3] == ":/"
            load = partial(_read_member, archive, member)
            self._add(Entry(inner if outside else prefix + inner, member.file_size, load))


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size + 1)  # no more than it declared, whatever it holds
