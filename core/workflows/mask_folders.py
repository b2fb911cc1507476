"""Segmenting and scoring folders of files, with no dataset in between."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets.inputs import InputFile, image_files, mask_pairs
from ..datasets.sheets import read_table
from ..errors import UserError
from ..evaluation.mask_scores import MaskScore, score_mask, summarise
from ..imaging.arrays import Image, Mask, resize_mask, size_of
from ..imaging.reading import read_image, read_mask
from ..imaging.run_lengths import RunLengths
from ..imaging.writing import is_signed, mask_png_bytes, signed
from ..parallel import with_progress
from ..progress import Progress
from ..segmentation.clicks import Click, apply_click
from ..workspace.files import write_atomically
from ..workspace.images import PREVIEW_SIDE
from .segmenting import Proposer


def read_clicks(path: Path) -> dict[str, list[Click]]:
    """By image, in the file's order."""
    table = read_table(path)
    columns = ["image", "x", "y", "inside"]
    if absent := [column for column in columns if column not in table]:
        raise UserError(f"{path.name} needs the columns image,x,y,inside; it lacks {absent[0]}.")
    clicks: dict[str, list[Click]] = {}
    for number, (image, *values) in enumerate(table[columns].itertuples(index=False), 1):
        try:
            x, y, inside = (float(value) for value in values)
            click = Click(math.floor(x), math.floor(y), {1.0: True, 0.0: False}[inside])
        except ValueError, KeyError, OverflowError:
            raise UserError(
                f"Click {number} in {path.name} reads {', '.join(values)}: "
                "x and y must be numbers, and inside 1 or 0."
            ) from None
        clicks.setdefault(image, []).append(click)
    return clicks


def _replay(pixels: Image, mask: Mask, clicks: list[Click]) -> Mask:
    runs = RunLengths.encode(mask)
    for count, click in enumerate(clicks, 1):
        if not (0 <= click.x < runs.size[0] and 0 <= click.y < runs.size[1]):
            raise UserError(
                "The click at {}, {} is outside its {}×{} pixels.".format(
                    click.x, click.y, *runs.size
                )
            )
        runs = apply_click(pixels, runs, clicks[:count])
    return runs.decode()


def segment_files(
    inputs: Sequence[Path],
    out: Path,
    propose: Proposer,
    clicks: dict[str, list[Click]],
    progress: Progress,
) -> dict[str, Any]:
    """Writes `<stem>_segmentation.png` for each image. One that has no mask gets a reason.

    It replaces or removes its own earlier masks, and no others.
    """
    files = image_files(inputs)

    def target(file: InputFile) -> Path:
        return out / f"{file.key}_segmentation.png"

    for path in map(target, files):
        if path.exists() and not is_signed(path):
            raise UserError(f"{path} would be lost: segment did not make it. Choose another --out.")
    unmatched = sorted(clicks.keys() - {file.key for file in files})
    if unmatched and len(unmatched) == len(clicks):
        raise UserError(f"No image has the stem that the clicks name, such as {unmatched[0]!r}.")

    def segment(file: InputFile) -> tuple[str, dict[str, Any]]:
        row: dict[str, Any] = {"file": str(file.path)}
        target(file).unlink(missing_ok=True)
        try:
            pixels, size = read_image(file.path, PREVIEW_SIDE)
            proposal = propose(pixels, size)
            mask = proposal.mask
            if file.key in clicks:
                start = np.zeros(size[::-1], bool) if mask is None else mask
                mask = _replay(pixels, start, clicks[file.key])
        except UserError as error:
            return "failed", row | {"reason": str(error)}
        if mask is None:
            return "skipped", row | {"reason": proposal.reason}
        write_atomically(target(file), signed(mask_png_bytes(mask)))
        if proposal.confidence is not None and file.key not in clicks:
            row["confidence"] = proposal.confidence
        return "masks", row | ({} if mask.any() else {"note": proposal.reason or "It is empty."})

    rows: dict[str, list[dict[str, Any]]] = {"masks": [], "skipped": [], "failed": []}
    for kind, row in with_progress(segment, files, progress, "Outlining"):
        rows[kind].append(row)
    if len(rows["failed"]) == len(files):
        raise UserError("{file}: {reason}".format(**rows["failed"][0]))
    report: dict[str, Any] = {"masks": rows["masks"], "skipped": rows["skipped"] + rows["failed"]}
    report |= {"clicks_without_image": unmatched} if unmatched else {}
    return report | {"images": len(files), "written": len(rows["masks"])}


def _named_mask(path: Path) -> Mask:
    try:
        return read_mask(path)
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def _score(pair: tuple[Path | None, Path]) -> MaskScore:
    predicted, truth = pair[0], _named_mask(pair[1])
    if predicted is None:
        return score_mask(None, truth)
    mask, size = _named_mask(predicted), size_of(truth)
    if not math.isclose(mask.shape[1] / mask.shape[0], size[0] / size[1], rel_tol=0.02):
        raise UserError(
            f"{predicted.name} is {mask.shape[1]}×{mask.shape[0]} and its truth is "
            f"{size[0]}×{size[1]}, which is another shape."
        )
    return score_mask(resize_mask(mask, size), truth)


def score_folders(predicted: Path, truth: Path, progress: Progress) -> dict[str, Any]:
    """Every true mask counts. A prediction at another resolution is rescaled to the truth's."""
    if not (pairs := mask_pairs(predicted, truth)):
        raise UserError(f"{truth} holds no masks.")
    summary = summarise(list(with_progress(_score, pairs, progress, "Scoring")))
    return {"n": summary["n"], "missing": sum(one is None for one, _ in pairs), **summary}
