"""Brings a folder, a zip or uploaded files into a dataset.

Each image is committed together with its label and mask, and what is already there is passed
over, so an import that was killed is finished by running it again.
"""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Row

from ..errors import UserError
from ..imaging.run_lengths import RunLengths
from ..parallel import THREADS, in_batches
from ..progress import Progress, silent
from ..workspace import Workspace
from ..workspace.datasets import Dataset, valid_name
from ..workspace.images import Facts, StoredImage
from .annotations import fit_mask
from .names import split_in
from .planning import Plan, Task, plan_import
from .sources import Entry, Skipped, Source
from .splits import find_duplicates_and_leaks

AUTHOR = "import"
FIRST_SOURCES = "first sources"


@dataclass
class Report:
    dataset: Dataset | None = None
    """None if nothing came in and there was no such dataset before."""
    image_ids: list[int] = field(default_factory=list)
    """The source's images, whether they came in now or were already there."""
    added: int = 0
    masks_added: int = 0
    described: int = 0
    """Earlier images that the source gave a mask or a sheet's row."""
    label_columns: dict[str, list[str]] = field(default_factory=dict)
    labels_without_image: list[str] = field(default_factory=list)
    masks_without_image: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def failure(self) -> str | None:
        """Why nothing came of the import, if nothing did."""
        if self.image_ids or self.described:
            return None
        if not self.skipped:
            return "No images were found."
        first, more = self.skipped[0], len(self.skipped) - 1
        return f"Nothing was imported. {first.file}: {first.reason}" + bool(more) * (
            f" {more} more skipped."
        )


@dataclass
class _Prepared:
    task: Task
    image: StoredImage | Row | None = None
    mask: RunLengths | None = None
    skipped: list[Skipped] = field(default_factory=list)


class Importer:
    def __init__(self, workspace: Workspace, name: str, synthetic: bool = False) -> None:
        self.workspace, self.name, self.synthetic = workspace, valid_name(name), synthetic
        self.report = Report(
            next((d for d in workspace.datasets.all() if d.name == self.name), None)
        )
        wanted = "id", "name", "file", "width", "height", "orientation", "label"
        dataset = self.report.dataset
        self.earlier = workspace.images.columns(dataset.id, *wanted) if dataset else []
        self.by_content = defaultdict(list)
        for row in self.earlier:
            self.by_content[row["file"]].append(row)
        self.names: set[str] = set()

    def _already_there(self, name: str, data: bytes) -> Row | None:
        """The same file under the same name, give or take the folders that wrapped it."""
        if not self.earlier:
            return None
        for row in self.by_content.get(hashlib.sha256(data).hexdigest(), []):
            shorter, longer = sorted([name, row["name"]], key=len)
            rewrapped = longer.endswith("/" + shorter) and row["name"] not in self.names
            if shorter == longer or rewrapped:
                return row
        return None

    def _prepare(self, task: Task) -> _Prepared:
        done = _Prepared(task)
        if isinstance(entry := task.subject, Entry):
            try:
                data = entry.read()
                image = self._already_there(entry.name, data) or self.workspace.images.store(data)
            except UserError as error:
                done.skipped.append(Skipped(entry.name, str(error)))
                if task.annotation:
                    done.skipped.append(Skipped(task.annotation.origin, "Its image was skipped."))
                return done
        else:
            image = entry
        done.image = image
        if task.annotation:
            shape = vars(image) if isinstance(image, StoredImage) else image
            try:
                mask, label = task.annotation.read()
                task.facts.label = task.facts.label or label
                if mask is not None:
                    size = shape["width"], shape["height"]
                    done.mask = RunLengths.encode(fit_mask(mask, size, shape["orientation"]))
            except UserError as error:
                done.skipped.append(Skipped(task.annotation.origin, str(error)))
        return done

    def _keep_mask(self, image_id: int, mask: RunLengths, origin: str, new: bool) -> None:
        masks = self.workspace.masks
        versions = [] if new else masks.versions(image_id)
        if not any(version.origin == "reference" for version in versions):
            masks.add(image_id, mask, "reference", AUTHOR)
            self.report.masks_added += 1
        elif all(masks.runs(version.id).to_bytes() != mask.to_bytes() for version in versions):
            masks.add(image_id, mask, "person", AUTHOR)
            reason = "Its image has another reference mask, so it went into the mask history."
            self.report.skipped.append(Skipped(origin, reason))

    def _commit(self, done: _Prepared) -> None:
        report, task = self.report, done.task
        report.skipped += done.skipped
        if done.image is None:
            return
        if isinstance(done.image, StoredImage):
            assert isinstance(task.subject, Entry)
            synthetic = self.synthetic or task.facts.metadata.get("synthetic") == "yes"
            report.dataset = report.dataset or self.workspace.datasets.ensure(self.name, synthetic)
            image_id, new = self.workspace.images.insert(
                report.dataset.id, task.subject.name, done.image
            )
        else:
            image_id, new = done.image["id"], False
        report.added += new
        self.workspace.images.describe(image_id, task.facts)
        if done.mask and task.annotation:
            self._keep_mask(image_id, done.mask, task.annotation.origin, new)
        if isinstance(task.subject, Entry):
            report.image_ids.append(image_id)
        else:
            report.described += not done.skipped

    def _name_parts(self, dataset: Dataset, part: str | None) -> None:
        """A source named `test` is the test part, once the dataset has other images too.

        Alone, it may be only a folder for trying things, so its name is kept until then.
        """
        workspace, own, key = self.workspace, set(self.report.image_ids), str(dataset.id)
        first_part, last = workspace.preferences.of(FIRST_SOURCES).get(key, (part, 0))
        if not first_part:
            return
        rows = workspace.images.columns(dataset.id, "id", "given_split")
        if all(row["id"] in own or (row["id"] <= last and first_part == part) for row in rows):
            workspace.preferences.set(FIRST_SOURCES, key, [part or first_part, rows[-1]["id"]])
            return
        with workspace.transaction():
            for image_id, given in rows:
                named = first_part if image_id <= last else part if image_id in own else None
                if named and not given:
                    workspace.images.describe(image_id, Facts(split=named))

    def run(
        self, plan: Plan, progress: Progress, threads: int = THREADS, source_name: str = ""
    ) -> Report:
        report = self.report
        report.skipped = plan.skipped
        report.label_columns = plan.label_columns
        report.labels_without_image = plan.labels_without_image
        report.masks_without_image = plan.masks_without_image
        files = [task.subject for task in plan.tasks if isinstance(task.subject, Entry)]
        self.names = {entry.name for entry in files}
        known = {row["name"] for row in self.earlier}
        needed = sum(entry.size for entry in files if entry.name not in known)
        if needed > (free := shutil.disk_usage(self.workspace.folder).free):
            raise UserError(
                f"The images take {needed / 1e6:,.1f} MB, and the workspace's disk has only "
                f"{free / 1e6:,.1f} MB free."
            )
        count, total = 0, len(plan.tasks)
        for batch in in_batches(self._prepare, plan.tasks, threads):
            with self.workspace.transaction():
                for done in batch:
                    self._commit(done)
            count += len(batch)
            progress(0.05 + 0.9 * count / total, f"Importing image {count:,} of {total:,}")
        if report.dataset and report.image_ids:
            self._name_parts(report.dataset, split_in(source_name))
        if report.dataset:
            progress(0.95, "Looking for duplicates")
            self.workspace.gallery.index_fields(report.dataset.id)
            find_duplicates_and_leaks(self.workspace, report.dataset.id)
        progress(1, "Imported")
        return report


def import_path(
    workspace: Workspace,
    name: str,
    path: Path,
    progress: Progress = silent,
    *,
    labels: Sequence[Path] = (),
    label_column: str | None = None,
    masks: Path | None = None,
) -> Report:
    """Raises `AmbiguousLabels`, with nothing changed, where it needs a `label_column`."""
    importer = Importer(workspace, name)
    progress(0, "Listing the files")
    with Source() as source, Source() as sheets, Source() as outlines:
        source.add_path(path)
        for sheet in labels:
            sheets.add_path(sheet)
        if masks:
            outlines.add_path(masks)
        # What the user pointed to may also lie inside the source, and is read only once.
        root = path.resolve()
        pointed = [other.resolve() for other in [*labels, *filter(None, [masks])]]
        inside = tuple(
            other.relative_to(root).as_posix() + "/" for other in pointed if root in other.parents
        )
        entries = [entry for entry in source.entries if not (entry.name + "/").startswith(inside)]
        if masks and masks.resolve() == root:
            outlines.entries.clear()
        progress(0.02, "Matching labels and masks to images")
        plan = plan_import(
            entries, importer.earlier, sheets.entries, outlines.entries, label_column
        )
        plan.skipped += source.skipped + outlines.skipped
        return importer.run(plan, progress, source_name=root.stem)


def import_uploads(
    workspace: Workspace,
    name: str,
    files: Sequence[tuple[str, bytes]],
    progress: Progress = silent,
    *,
    label_column: str | None = None,
    synthetic: bool = False,
) -> Report:
    """`files` are names and contents: images, masks, sheets and zips, in any mix."""
    importer = Importer(workspace, name, synthetic)
    progress(0, "Matching labels and masks to images")
    with Source() as source:
        source.add_uploads(list(files))
        plan = plan_import(source.entries, importer.earlier, label_column=label_column)
        plan.skipped += source.skipped
        tops = {name.partition("/")[0] for name, _ in files if "/" in name or name.endswith(".zip")}
        return importer.run(plan, progress, source_name=tops.pop() if len(tops) == 1 else "")
