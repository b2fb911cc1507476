"""What commands share. They import the rest of core only when run, so that --help is instant."""

import json
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import UserError
from ..progress import Progress

if TYPE_CHECKING:
    from ..workspace import Workspace
    from ..workspace.runs import Run

WorkspaceOption = Annotated[
    Path | None,
    typer.Option(
        "--workspace", envvar="LESIONLAB_WORKSPACE", help="The workspace folder.", metavar="DIR"
    ),
]
Name = Annotated[str, typer.Argument(help="The dataset.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def open_workspace(folder: Path | None) -> Workspace:
    from ..workspace import Workspace

    return Workspace(folder)


def printable(text: object) -> str:
    """Users' text on one line, with no control codes for the terminal to obey."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def _lines(value: Any, indent: str = "") -> Iterator[str]:
    for key, item in value.items():
        name = f"{indent}{printable(key)}:"
        if key == "metrics" and indent:  # some thirty lines, which would bury the result
            yield f"{name} in --json"
        elif isinstance(item, Mapping):
            yield name
            yield from _lines(item, indent + "  ")
        elif isinstance(item, list) and item and isinstance(item[0], Mapping):
            yield name
            yield from (f"{indent}  " + "  ".join(_lines(row)) for row in item)
        elif isinstance(item, float):
            yield f"{name} {item:.4g}"
        elif key.endswith("_interval") and item:
            yield "{} {:.4g} to {:.4g}".format(name, *item)
        elif isinstance(item, list):
            yield f"{name} {', '.join(map(printable, item)) or 'none'}"
        else:
            yield f"{name} {'undefined' if item is None else printable(item)}"


def show(result: Mapping[str, Any], as_json: bool) -> None:
    """A command's result, on stdout."""
    print(json.dumps(result, allow_nan=False) if as_json else "\n".join(_lines(result)))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On stderr: a bar in a terminal, and in a log a line for each tenth or half minute."""
    if not sys.stderr.isatty():
        shown, due = -1, 0.0

        def log(share: float, stage: str) -> None:
            nonlocal shown, due
            if shown != (tenth := int(share * 10)) or time.monotonic() > due:
                shown, due = tenth, time.monotonic() + 30
                print(f"{share:4.0%} {printable(stage)}", file=sys.stderr)

        yield log
        return

    from rich import console, progress

    text = progress.TextColumn("{task.description}", markup=False)
    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, text, console=console.Console(stderr=True)) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, stage: bar.update(task, completed=share, description=printable(stage))


def finish_runs(workspace: Workspace, runs: list[Run]) -> list[dict[str, Any]]:
    """In turn. If one does not finish, the rest leave the queue, ready to resume."""
    try:
        return [finish_run(workspace, run) for run in runs]
    finally:
        for run in runs:
            workspace.runs.end(run.id, "interrupted", "The command ended before its turn.")


def finish_run(workspace: Workspace, run: Run) -> dict[str, Any]:
    """Waits for a queued run, and gives its id and the `result` that it noted."""
    from ..runs.supervisor import wait_for

    with progress_bar() as progress:
        run = wait_for(workspace, run.id, progress)
    if run.state != "finished":
        hint = f" Continue with: lesionlab runs resume {run.id}" * (run.state != "failed")
        raise UserError(f"Run {run.id} {run.state}. {run.error or ''}".rstrip() + hint)
    return {"run": run.id, **run.facts["result"]}
