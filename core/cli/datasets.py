"""Commands that bring datasets in, list them and send them out."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import UserError
from .common import JsonOption, WorkspaceOption, open_workspace, progress_bar, show

if TYPE_CHECKING:
    from ..datasets.importing import Report
    from ..workspace import Workspace

commands = typer.Typer()
NameOption = Annotated[str, typer.Option(help="The dataset to make, or to add to.")]


def _show_report(workspace: "Workspace", report: "Report", as_json: bool) -> None:
    if report.failure or not report.dataset:
        raise UserError(report.failure)
    result = {
        "name": report.dataset.name,
        **asdict(workspace.gallery.summary(report.dataset.id)),
        "added": report.added,
        "masks_added": report.masks_added,
        "label_columns": {sheet: ", ".join(c) for sheet, c in report.label_columns.items()},
    }
    for key in "labels_without_image", "masks_without_image":
        names = getattr(report, key)
        brief = f"{len(names)} ({', '.join(names[:5])}{', ...' * (len(names) > 5)})" if names else 0
        result[key] = names if as_json else brief
    show(
        {**result, "skipped": [asdict(s) for s in report.skipped] or ([] if as_json else 0)},
        as_json,
    )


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
