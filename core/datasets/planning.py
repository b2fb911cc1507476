"""Decides what an import will do, before it changes anything."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from sqlite3 import Row

from ..errors import UserError
from ..imaging.arrays import Mask
from ..imaging.reading import IMAGE_SUFFIXES, read_mask
from ..workspace.images import Facts
from .annotations import Annotation, MaskReader
from .coco import read_coco
from .cvat import read_class_mask, read_label_map
from .labels import read_sheets
from .layout import Layout, folder_facts, images_for_mask, sort_files
from .names import NameIndex, split_name
from .sources import Entry, Skipped


@dataclass(slots=True)
class Task:
    """A file to bring in, or an image that came earlier and that this source adds to."""

    subject: Entry | Row
    facts: Facts
    annotation: Annotation | None = None


@dataclass
class Plan:
    tasks: list[Task]
    skipped: list[Skipped] = field(default_factory=list)
    label_columns: dict[str, list[str]] = field(default_factory=dict)
    labels_without_image: list[str] = field(default_factory=list)
    masks_without_image: list[str] = field(default_factory=list)


def _plain_mask(entry: Entry) -> tuple[Mask, None]:
    return read_mask(entry.read()), None


def _annotations(
    layout: Layout, index: NameIndex, exported: bool
) -> Iterator[tuple[list[int], Annotation]]:
    """Each with the images that it could belong to. `exported` if LesionLab wrote the source."""
    label_maps = {}
    for entry in layout.label_maps:
        try:
            folder = entry.name.removesuffix("labelmap.txt") + "SegmentationClass"
            label_maps[folder] = read_label_map(entry)
        except UserError as error:
            layout.skipped.append(Skipped(entry.name, str(error)))
    for entry in layout.masks:
        root, mark, _ = entry.name.partition("SegmentationClass")
        read: MaskReader = partial(_plain_mask, entry)
        if colours := label_maps.get(root + mark):
            read = partial(read_class_mask, entry, colours, keep_blank=exported)
        yield images_for_mask(index, entry.name), Annotation(entry.name, read)
    for entry in layout.coco:
        try:
            for name, annotation in read_coco(entry):
                yield index.find(name, near=entry.name), annotation
        except UserError as error:
            layout.skipped.append(Skipped(entry.name, str(error)))


def _one_spelling(tasks: Sequence[Task], earlier: Sequence[Row]) -> None:
    """Melanoma and melanoma are one class, spelled as the dataset or most of the source does."""
    uses = Counter(task.facts.label for task in tasks if task.facts.label)
    labels = [
        *sorted(sorted(uses), key=uses.__getitem__),
        *{row["label"] for row in earlier} - {None},
    ]
    spelling = {label.casefold(): label for label in labels}
    for task in tasks:
        task.facts.label = task.facts.label and spelling[task.facts.label.casefold()]


def plan_import(
    entries: Sequence[Entry],
    earlier: Sequence[Row],
    sheets: Sequence[Entry] = (),
    masks: Sequence[Entry] = (),
    label_column: str | None = None,
) -> Plan:
    """`sheets` and `masks` are those that the user pointed to, wherever they lie."""
    layout = sort_files(entries, [row["name"] for row in earlier])
    for entry in masks:
        _, stem, suffix = split_name(entry.name)
        kinds = {".json": layout.coco, ".txt": layout.label_maps if stem == "labelmap" else []}
        (layout.masks if suffix in IMAGE_SUFFIXES else kinds.get(suffix, [])).append(entry)
    layout.coco += [entry for entry in sheets if entry.name.lower().endswith(".json")]
    sheets = [entry for entry in sheets if entry not in layout.coco]

    names = [entry.name for entry in layout.images]
    here = set(names)
    others = [row for row in earlier if row["name"] not in here]
    index = NameIndex([*names, *(row["name"] for row in others)], preferred=len(names))
    folders = folder_facts(names)
    foldered = len({label for label, _ in folders.values()} - {None}) > 1
    said = read_sheets(layout.sheets, sheets, index, label_column, foldered and not sheets)
    classes = {facts.label.casefold() for facts in said.facts.values() if facts.label}

    subjects: list[Entry | Row] = [*layout.images, *others]
    tasks = [Task(subject, said.facts.get(n) or Facts()) for n, subject in enumerate(subjects)]
    for name, task in zip(names, tasks, strict=False):
        label, split = folders[split_name(name)[0]]
        task.facts.split = split or task.facts.split
        # Beside a sheet's classes, a folder with another name is only a way of storing files.
        if label and not task.facts.label and (not classes or label.casefold() in classes):
            task.facts.label = label
    _one_spelling(tasks, earlier)

    plan = Plan(tasks, layout.skipped, said.label_columns, said.without_image)
    plan.skipped += said.skipped
    exported = any("mask_source" in facts.metadata for facts in said.facts.values())
    for matches, annotation in _annotations(layout, index, exported):
        if not matches:
            plan.masks_without_image.append(annotation.origin)
            plan.skipped.append(Skipped(annotation.origin, "No image has this mask's name."))
        elif doubt := index.ambiguity(matches):
            plan.skipped.append(Skipped(annotation.origin, doubt))
        elif taken := tasks[matches[0]].annotation:
            reason = f"Its image already has the mask {taken.origin}."
            plan.skipped.append(Skipped(annotation.origin, reason))
        else:
            for match in matches:
                tasks[match].annotation = annotation
    plan.tasks = [
        task for n, task in enumerate(tasks) if n < len(names) or task.annotation or n in said.facts
    ]
    return plan
