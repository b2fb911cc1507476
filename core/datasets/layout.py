"""Sorts a source's files into images, masks and sheets, and reads labels from its folders."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os.path import commonprefix

from ..errors import UserError
from ..imaging.reading import IMAGE_SUFFIXES, NotAMask, is_dicom, read_mask
from ..parallel import in_parallel
from .names import (
    DIAGNOSIS,
    NameIndex,
    in_mask_folder,
    is_packaging,
    split_in,
    split_name,
    without_mask_ending,
)
from .sources import Entry, Skipped

SHEET_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm"}
_ONE_CASE = re.compile(r"imd\d+.*|isic_\d{7}|\d{4}([-_.]\d\d){1,2}|(patient|case)[ _-]?\d+", re.I)
_ADVICE = {
    **dict.fromkeys([".zip", ".tar", ".gz", ".tgz", ".7z", ".rar"], "Unpack this archive first."),
    **dict.fromkeys([".xls", ".ods", ".numbers"], "Save this sheet as XLSX or CSV first."),
}


@dataclass
class Layout:
    images: list[Entry] = field(default_factory=list)
    masks: list[Entry] = field(default_factory=list)
    sheets: list[Entry] = field(default_factory=list)
    coco: list[Entry] = field(default_factory=list)
    label_maps: list[Entry] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def images_for_mask(index: NameIndex, name: str) -> list[int]:
    folder, stem, _ = split_name(name)
    bare = without_mask_ending(stem)
    # The second is for a.jpg.png, the third for masks/arm_lesion.png beside arm_lesion.jpg.
    tries = f"{bare}.png", bare, f"{stem}.png"
    return next(filter(None, (index.find(f"{folder}/{file}") for file in tries)), [])


def is_photograph(entry: Entry, paired: bool) -> bool:
    folder, _, suffix = split_name(entry.name)
    if paired and in_mask_folder(folder):
        return False
    try:
        data = entry.read()
        # Spares decoding every mask twice: a PNG's header says if it has no full colour.
        if not (paired and suffix == ".png" and data[25:26] in (b"\0", b"\3")):
            read_mask(data)
    except UserError as error:
        return isinstance(error, NotAMask)
    return False


def _is_bare_dicom(entry: Entry, suffix: str) -> bool:
    """Scanners name DICOM files by a number or a dotted UID, with no extension."""
    try:
        return (not suffix or suffix[1:].isdecimal()) and is_dicom(entry.read())
    except UserError:
        return False


def sort_files(
    entries: Iterable[Entry], known_images: Sequence[str] = (), for_masks: bool = False
) -> Layout:
    """`known_images` names images that came earlier, to which masks here may belong.

    `for_masks` takes a mask's name on trust even where its image is absent.
    """
    layout = Layout()
    named_as_masks: list[Entry] = []
    for entry in entries:
        folder, stem, suffix = split_name(entry.name)
        if suffix in IMAGE_SUFFIXES:
            mask = without_mask_ending(stem) != stem or in_mask_folder(folder)
            (named_as_masks if mask else layout.images).append(entry)
        elif suffix in SHEET_SUFFIXES:
            layout.sheets.append(entry)
        elif suffix == ".json":
            layout.coco.append(entry)
        elif (stem, suffix) == ("labelmap", ".txt"):
            layout.label_maps.append(entry)
        elif _is_bare_dicom(entry, suffix):
            layout.images.append(entry)
        elif "ImageSets" not in folder:
            reason = _ADVICE.get(suffix, "It is not an image, a mask or a label sheet.")
            layout.skipped.append(Skipped(entry.name, reason))
    if not named_as_masks:
        return layout

    # A name can mislead: arm_lesion.jpg is a photograph, and so is all of "Segmentation study/".
    index = NameIndex([*(entry.name for entry in layout.images), *known_images])
    known = set(known_images)

    def is_image(entry: Entry) -> bool:
        paired = for_masks or bool(images_for_mask(index, entry.name))
        return entry.name in known or is_photograph(entry, paired)

    for entry, image in zip(named_as_masks, in_parallel(is_image, named_as_masks), strict=True):
        (layout.images if image else layout.masks).append(entry)
    return layout


def folder_facts(names: Sequence[str]) -> dict[str, tuple[str | None, str | None]]:
    """Each folder's class and split. A folder that holds everything tells no image apart."""
    paths = {folder: folder.split("/") for folder in {split_name(name)[0] for name in names}}
    shared = len(commonprefix(list(paths.values())))  # noqa: RUF071  (lists, compared whole)
    splits, levels = {}, {}
    for folder, parts in paths.items():
        own = [part for part in parts[shared:] if part and not _ONE_CASE.fullmatch(part)]
        named = [place for place, part in enumerate(own) if split_in(part)]
        splits[folder] = split_in(own[named[-1]]) if named else None
        below = own[named[-1] :] if named else own
        # Both train/melanoma and melanoma/train occur.
        levels[folder] = [p for p in below if not is_packaging(p)] or [
            p for p in own if not is_packaging(p)
        ]
    innermost = next(iter(paths.values()), [])[:shared][-1:]
    sole = [part for part in innermost if DIAGNOSIS.fullmatch(part)]
    labels = {
        folder: next((p for p in reversed(found) if DIAGNOSIS.search(p)), None)
        or next(iter(found or sole), None)
        for folder, found in levels.items()
    }
    # A folder for each case is not a class for each case.
    if len(set(labels.values())) > max(20, len(names) // 10):
        labels = dict.fromkeys(labels)
    return {folder: (labels[folder], splits[folder]) for folder in paths}
