"""What the names of files and folders mean in the datasets that people have."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from ..imaging.reading import IMAGE_SUFFIXES

_JUNK = re.compile(
    r"(^|/)(\.[^./]|__MACOSX(/|$)|@eaDir(/|$)|~\$)|(^|/)(Thumbs\.db|desktop\.ini)$"
    r"|_superpixels\.png$|_attribute_\w+\.png$|(^|/)IMD\d+_roi(/|$)|(^|/)SegmentationObject(/|$)",
    re.IGNORECASE,
)
_MASK_ENDING = re.compile(r"[_\-. ](segmentation|mask|lesion|seg|gt)$", re.IGNORECASE)
_ISIC_ID = re.compile(r"ISIC_(\d{7})(?!\d)", re.IGNORECASE)
_SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing", "holdout"], "test"),
}
_MASK_WORDS = {"mask", "masks", "segmentation", "segmentations", "groundtruth", "gt", "truth"}
_MASK_FOLDERS = {"labels", "annotations", "ann", "seg"}
_IMAGE_WORDS = {"image", "images", "img", "imgs", "input", "photo", "photos", "pictures"}
_IMAGE_WORDS |= {"dcim", "jpegimages"}
_PACKAGING_WORDS = {
    *("data", "dataset", "set", "files", "part", "batch", "all", "raw", "original", "originals"),
    *("jpg", "jpeg", "png", "dicom", "isic", "ham", "task", "v", "apple", "canon", "camera"),
    *("default", "unlabelled", "unlabeled", "archive", "and", "the"),
}
DIAGNOSIS = re.compile(
    r"benign|malignant|melanoma|na?ev(i|us)|carcinoma|keratos[ie]s|fibroma|vascular|lentigo|angioma"
    r"|^(mel|nv|bcc|ak|akiec|bkl|df|vasc|scc|sk|unk)$",
    re.IGNORECASE,
)


def is_junk(name: str) -> bool:
    """Files that systems and datasets leave beside the images, and that nobody means to import."""
    return _JUNK.search(name) is not None


def split_name(name: str) -> tuple[str, str, str]:
    """Folder, stem and lower-case suffix. Far quicker than pathlib, over 100,000 names."""
    folder, _, file = name.rpartition("/")
    stem, dot, suffix = file.rpartition(".")
    return (folder, stem, dot + suffix.lower()) if stem else (folder, file, "")


def without_mask_ending(stem: str) -> str:
    return _MASK_ENDING.sub("", stem)


def isic_number(name: str) -> int | None:
    found = _ISIC_ID.search(name.rpartition("/")[2])
    return int(found[1]) if found else None


@lru_cache(maxsize=4096)
def words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def split_in(text: str) -> str | None:
    """The part that a folder, a file or a cell names, if it names just one."""
    named = {_SPLITS[word] for word in words(text) if word in _SPLITS}
    return named.pop() if len(named) == 1 else None


def _holds_masks(folder: str) -> bool:
    return bool(words(folder) & _MASK_WORDS) or folder.lower() in _MASK_FOLDERS


def in_mask_folder(folder: str) -> bool:
    """The nearest folder that says either way decides."""
    for part in reversed(folder.split("/")):
        if _holds_masks(part):
            return True
        if words(part) & _IMAGE_WORDS:
            return False
    return False


def is_packaging(folder: str) -> bool:
    """A folder that says how the files are stored, and nothing about what they show."""
    if DIAGNOSIS.search(folder) and not split_in(folder):
        return False
    said = words(folder)
    return bool(
        said & _IMAGE_WORDS
        or _holds_masks(folder)
        or split_in(folder)
        or (said and said <= _PACKAGING_WORDS)
    )


@lru_cache(maxsize=4096)
def _place(folder: str) -> frozenset[str]:
    """What tells this folder from its neighbours, and is the same for its masks' folder."""
    parts = [part for part in folder.split("/") if part]
    kept = [split_in(part) or ("" if is_packaging(part) else part.casefold()) for part in parts]
    return frozenset(kept) - {""}


def _key(stem: str) -> str:
    key = unicodedata.normalize("NFC", stem).strip().casefold().removesuffix("_downsampled")
    number = key.removesuffix(".0")  # a spreadsheet drops leading zeros, and pandas adds this
    return number.lstrip("0") or "0" if number.isdecimal() else key


class NameIndex:
    """Finds the images that a sheet's cell or a mask's name means."""

    def __init__(self, names: Sequence[str], preferred: int | None = None) -> None:
        """Where all else is equal, the first `preferred` names win over the others."""
        self.names = names
        self._preferred = len(names) if preferred is None else preferred
        self._by_stem = defaultdict(list)
        self._by_place = defaultdict(list)
        self._places: set[str] = set()
        for index, name in enumerate(names):
            folder, stem, _ = split_name(name)
            self._by_stem[_key(stem)].append(index)
            self._places |= _place(folder)
            for word in _place(folder):
                self._by_place[word, _key(stem)].append(index)

    def find(self, text: str, near: str = "") -> list[int]:
        """The best matches. Folders in `text` must agree; those in `near` only break a tie."""
        text = text.replace("\\", "/")
        folder, stem, suffix = split_name(text)
        if suffix not in IMAGE_SUFFIXES:
            stem, suffix = text.rpartition("/")[2], ""
        found = self._by_stem.get(_key(stem), [])
        if folder and isic_number(stem) is None:
            needed = _place(folder) & self._places
            # Where every case's folder has an image.jpg, the stem alone narrows nothing.
            found = min(
                [found, *(self._by_place.get((w, _key(stem)), []) for w in needed)], key=len
            )
            found = [i for i in found if needed <= _place(split_name(self.names[i])[0])]
        if len(found) < 2:
            return found
        hints = _place(folder) | _place(near)

        def closeness(index: int) -> tuple[int, ...]:
            own_folder, own_stem, own_suffix = split_name(self.names[index])
            return (
                len(hints & _place(own_folder)),
                bool(folder) and f"/{folder}".endswith(f"/{own_folder}"),
                bool(folder) and -len(_place(own_folder) - hints),
                index < self._preferred,
                own_stem == stem,
                own_suffix == suffix,
            )

        best = max(map(closeness, found))
        return [index for index in found if closeness(index) == best]

    def ambiguity(self, found: Sequence[int]) -> str | None:
        """Why these matches cannot be used, unless they are copies of one image."""
        names = [self.names[index] for index in found]
        if len({name.casefold() for name in names}) < 2 or isic_number(names[0]) is not None:
            return None
        return f"It could mean {names[0]} or {names[1]}."
