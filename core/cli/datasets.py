"""Commands that bring datasets in, list them and send them out."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..errors import UserError
from .common import JsonOption, WorkspaceOption, open_workspace, progress_bar, show

if TYPE_CHECKING:
    from ..datasets.importing import Report
    from ..workspace import Workspace
    from ..workspace.datasets import Dataset

commands = typer.Typer()
NameOption = Annotated[str, typer.Option(help="The dataset to make, or to add to.")]


def _contents(workspace: Workspace, dataset: Dataset) -> dict[str, Any]:
    summary = workspace.gallery.summary(dataset.id)
    return {
        "name": dataset.name,
        "synthetic": dataset.synthetic,
        "images": summary.images,
        "masks": summary.masks,
        "classes": summary.classes,
        "unlabelled": summary.unlabelled,
        "splits": summary.splits,
        "duplicate_groups": len(workspace.gallery.duplicate_groups(dataset.id)),
        "leaked": summary.leaked,
    }


def _show_report(workspace: Workspace, report: Report, as_json: bool) -> None:
    if report.failure or not report.dataset:
        raise UserError(report.failure)
    result = {
        **_contents(workspace, report.dataset),
        "added": report.added,
        "masks_added": report.masks_added,
        "label_columns": {sheet: ", ".join(c) for sheet, c in report.label_columns.items()},
    }
    for key in "labels_without_image", "masks_without_image":
        names = getattr(report, key)
        brief = f"{len(names)} ({', '.join(names[:5])}{', ...' * (len(names) > 5)})" if names else 0
        result[key] = names if as_json else brief
    result["skipped"] = [asdict(skipped) for skipped in report.skipped] or ([] if as_json else 0)
    show(result, as_json)


@commands.command("import")
def import_(
    source: Annotated[Path, typer.Argument(help="A folder, a zip or one file.")],
    name: NameOption,
    labels: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A CSV or XLSX sheet. May repeat.")
    ] = None,
    label_column: Annotated[
        str | None, typer.Option(metavar="C", help="The column that holds the class, or none.")
    ] = None,
    masks: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder or zip of masks, or a COCO file.")
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Import images with their labels, masks and split. Repeating it doubles nothing."""
    from ..datasets.importing import import_path

    opened = open_workspace(workspace)
    with progress_bar() as progress:
        report = import_path(
            opened,
            name,
            source,
            progress,
            labels=labels or [],
            label_column=label_column,
            masks=masks,
        )
    _show_report(opened, report, as_json)


@commands.command()
def export(
    name: str,
    out: Annotated[Path, typer.Option(metavar="PATH", help="A new folder, or a .zip file.")],
    format: Annotated[Literal["isic", "coco", "cvat"], typer.Option()] = "isic",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a dataset's images, current masks, labels and review state."""
    from ..datasets.exporting import export_dataset

    opened = open_workspace(workspace)
    dataset = opened.datasets.named(name)
    with progress_bar() as progress:
        export_dataset(opened, dataset, format, out, progress)
    summary = opened.gallery.summary(dataset.id)
    show({"out": str(out), "images": summary.images, "masks": summary.masks}, as_json)


@commands.command()
def samples(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """Add 60 synthetic lesions with masks and labels, to try things with no data."""
    from ..datasets.samples import add_samples

    opened = open_workspace(workspace)
    with progress_bar() as progress:
        dataset = add_samples(opened, progress)
    show(_contents(opened, dataset), as_json)


@commands.command()
def datasets(
    action: Annotated[
        Literal["list", "duplicates", "split", "rename", "delete"], typer.Argument()
    ] = "list",
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    to: Annotated[str, typer.Option(help="The new name, for rename.")] = "",
    yes: Annotated[bool, typer.Option("--yes", help="Confirm a deletion.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List datasets, or for one: list its duplicates and leaks, split, rename or delete it."""
    from ..datasets.splits import find_duplicates_and_leaks, settle
    from ..runs.supervisor import recover
    from ..workspace.gallery import Filter

    opened = open_workspace(workspace)
    if action != "list":
        if name is None:
            raise UserError(f"Say which dataset: lesionlab datasets {action} NAME")
        dataset = opened.datasets.named(name)
        if action == "duplicates":
            find_duplicates_and_leaks(opened, dataset.id)
            names = dict(map(tuple, opened.images.columns(dataset.id, "id", "name")))
            groups = opened.gallery.duplicate_groups(dataset.id)
            leaked = opened.gallery.matching(dataset.id, Filter(leaked=True))
            found = {
                "groups": [{"images": [names[member] for member in group]} for group in groups],
                "leaked": [{"image": names[image_id]} for image_id in leaked],
            }
            return show(found, as_json)
        if action == "split":
            settle(opened, dataset.id)
            return show(_contents(opened, dataset), as_json)
        if action == "rename":
            opened.datasets.rename(dataset.id, to)
        elif yes:
            recover(opened)
            opened.datasets.delete(dataset.id)
        else:
            raise UserError(f"Deleting {name} loses its masks and reviews. Confirm with --yes.")
    listed = [_contents(opened, dataset) for dataset in opened.datasets.all()]
    if as_json:
        return show({"datasets": listed}, as_json)
    return show({entry.pop("name"): entry for entry in listed} or {"datasets": "none"}, as_json)


@commands.command()
def relabel(
    name: str,
    to: Annotated[str, typer.Option(help="The new class. Empty clears it.")],
    label: Annotated[str | None, typer.Option("--class", help="Every image of this class.")] = None,
    image: Annotated[list[str] | None, typer.Option(help="An image's name. May repeat.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give some images, or a whole class, another label."""
    from ..datasets import editing

    opened = open_workspace(workspace)
    dataset = opened.datasets.named(name)
    editing.relabel(opened, dataset.id, editing.choose(opened, dataset.id, label, image or []), to)
    show(_contents(opened, dataset), as_json)


@commands.command()
def archive(
    action: Annotated[Literal["search", "download", "starter"], typer.Argument()],
    query: Annotated[str, typer.Argument(help="Such as: diagnosis_3:Melanoma*")] = "",
    name: NameOption = "ISIC Archive",
    collections: Annotated[str, typer.Option(metavar="IDS", help="Such as 212 or 65,70.")] = "",
    limit: Annotated[int, typer.Option(min=1, help="The most images to list or fetch.")] = 100,
    label_column: Annotated[str, typer.Option(metavar="C", help="The class.")] = "diagnosis_1",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search the ISIC Archive, download what matches, or fetch a starter set of 60 CC0 images."""
    from ..datasets.archive import download, download_starter_set
    from ..datasets.archive_client import ArchiveClient, Offline, Search

    search = Search(query, collections)
    try:
        if action == "search":
            count, images = ArchiveClient().search(search, limit)
            return show({"count": count, "images": [image.brief for image in images]}, as_json)
        opened = open_workspace(workspace)
        with progress_bar() as progress:
            if action == "starter":
                report = download_starter_set(opened, progress)
            else:
                report = download(opened, name, search, limit, label_column, progress)
    except Offline as error:
        raise UserError(f"{error} For synthetic images, run: lesionlab samples") from error
    return _show_report(opened, report, as_json)
