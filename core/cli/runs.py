"""Commands that list, cancel and resume background runs."""

from typing import Annotated, Literal

import typer

from ..errors import UserError
from .common import JsonOption, WorkspaceOption, finish_run, open_workspace, show

commands = typer.Typer()


@commands.command()
def runs(
    action: Annotated[Literal["list", "cancel", "resume"], typer.Argument()] = "list",
    run: Annotated[int | None, typer.Argument(metavar="[ID]")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List background runs, cancel one, or resume one and wait for it."""
    from ..runs.supervisor import recover

    opened = open_workspace(workspace)
    recover(opened)
    outcome = {}
    if action != "list":
        if run is None:
            raise UserError(f"Say which run to {action}: lesionlab runs {action} ID")
        if action == "cancel":
            opened.runs.cancel(run)
        else:
            opened.runs.resume(run)
            outcome = finish_run(opened, opened.runs.get(run))
    listed = [
        {"id": r.id, "state": r.state, "trials": len(opened.runs.steps(r.id)), "title": r.title}
        for r in opened.runs.all()
    ]
    show({**outcome, "runs": listed}, as_json)
