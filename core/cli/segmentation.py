"""Commands that make masks and score them."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from .common import (
    JsonOption,
    Name,
    WorkspaceOption,
    finish_run,
    open_workspace,
    progress_bar,
    show,
)

commands = Typer()

Method = Annotated[Literal["unet", "hmb-mas", "hmb-mas-refined"], Option()]
Folder = Annotated[Path, Argument(exists=True, file_okay=False)]


@commands.command()
def segment(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Images, or folders of them.")],
    out: Annotated[Path, Option(file_okay=False, help="The folder for the masks.")],
    method: Method = "unet",
    model: Annotated[str | None, Option(help="A model's name or file.")] = None,
    clicks: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="A CSV: image,x,y,inside.")
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a mask, <stem>_segmentation.png, for each image."""
    from ..workflows.mask_folders import read_clicks, segment_files
    from ..workflows.segmenting import Proposer

    corrections = read_clicks(clicks) if clicks else {}
    propose = Proposer(open_workspace(workspace), method, model, many=True)
    with progress_bar() as progress:
        report = segment_files(inputs, out, propose, corrections, progress)
    show(report, as_json)


@commands.command()
def score(
    predicted_dir: Folder,
    truth_dir: Folder,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a folder of masks against the true ones."""
    from ..workflows.mask_folders import score_folders

    with progress_bar() as progress:
        scores = score_folders(predicted_dir, truth_dir, progress)
    show(scores, as_json)


@commands.command()
def propose(
    name: Name,
    method: Method = "unet",
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Propose a mask for review for each image of a dataset."""
    from ..workflows.proposing import launch

    opened = open_workspace(workspace)
    show(finish_run(opened, launch(opened, opened.datasets.named(name), method)), as_json)
