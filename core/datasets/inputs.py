"""The files that a command's INPUT arguments mean, each with a key to name its output by."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import abspath, commonpath
from pathlib import Path

from ..errors import UserError
from ..imaging.reading import IMAGE_SUFFIXES
from .layout import is_photograph, sort_files
from .names import split_name, without_mask_ending
from .sources import Entry, walk


@dataclass(frozen=True)
class InputFile:
    path: Path
    key: str


def unique_keys(names: Sequence[str]) -> list[str]:
    """Each file's stem; where stems collide, its path; where those do, with its extension."""
    parts = [split_name(name) for name in names]
    keys = [stem for _, stem, _ in parts]
    paths = [f"{folder}/{stem}".lstrip("/") for folder, stem, _ in parts]
    typed = [f"{path}_{part[2][1:]}" for path, part in zip(paths, parts, strict=True)]
    numbered = [f"{key}_{number}" for number, key in enumerate(typed, 1)]
    for longer in paths, typed, numbered:
        uses = Counter(key.casefold() for key in keys)  # many disks ignore case
        keys = [b if uses[a.casefold()] > 1 else a for a, b in zip(keys, longer, strict=True)]
    return keys


def _sorted_folder(folder: Path, for_masks: bool = False) -> tuple[list[Path], list[Path]]:
    """Its images and its masks."""
    paths = {name: Path(item) for name, item in walk(folder, [])}
    entries = (Entry(name, p.stat().st_size, p.read_bytes) for name, p in paths.items())
    layout = sort_files(entries, for_masks=for_masks)
    return [paths[e.name] for e in layout.images], [paths[e.name] for e in layout.masks]


def image_files(inputs: Sequence[Path]) -> list[InputFile]:
    """A file is taken as it is named. A folder gives its images, without masks or junk."""
    found: dict[Path, None] = {}
    roots = []
    for given in inputs:
        path = Path(abspath(given))  # noqa: PTH100  (resolve would rename a linked file)
        if not path.exists():
            raise UserError(f"There is no file or folder at {given}.")
        images = _sorted_folder(path)[0] if path.is_dir() else [path]
        if not images:
            raise UserError(f"There are no images in {given}.")
        found.update(dict.fromkeys(images))
        roots.append(path if path.is_dir() else path.parent)
    top = commonpath(roots) if len({root.anchor for root in roots}) == 1 else None
    names = [path.relative_to(top or path.anchor).as_posix() for path in found]
    return [InputFile(*pair) for pair in zip(found, unique_keys(names), strict=True)]


def mask_files(folder: Path) -> dict[str, Path]:
    """Keyed as `image_files` keys their images, which may lie beside them."""
    if not folder.is_dir():
        raise UserError(f"There is no folder at {folder}.")
    images, masks = _sorted_folder(folder, for_masks=True)
    # A name marks a mask only among photographs: arm_lesion.png may lie beside the mask leg.png.
    others = (Entry(path.name, 0, path.read_bytes) for path in images)
    if not masks or not any(is_photograph(entry, paired=False) for entry in others):
        masks = sorted(masks + images)
    paths = [path for path in masks if path.suffix.lower() in IMAGE_SUFFIXES]
    return dict(zip(unique_keys([_bare(path, folder) for path in paths]), paths, strict=True))


def _bare(mask: Path, folder: Path) -> str:
    return mask.with_stem(without_mask_ending(mask.stem)).relative_to(folder).as_posix()


def mask_pairs(predicted: Path, truth: Path) -> list[tuple[Path | None, Path]]:
    """Each true mask after its prediction: the one at the same place, or else with its key."""
    predictions = mask_files(predicted)
    by_place = {_bare(path, predicted): path for path in predictions.values()}

    def prediction(key: str, path: Path) -> Path | None:
        same_name = by_place.get(path.relative_to(truth).as_posix())
        return same_name or by_place.get(_bare(path, truth)) or predictions.get(key)

    return [(prediction(key, path), path) for key, path in mask_files(truth).items()]
