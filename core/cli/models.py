"""The command that lists, chooses, renames, deletes, exports and imports models."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Typer

from ..errors import UserError
from .common import JsonOption, WorkspaceOption, open_workspace, show

commands = Typer()

USAGE = {
    "list": [],
    "use": ["NAME"],
    "rename": ["NAME", "NEW-NAME"],
    "delete": ["NAME"],
    "export": ["NAME", "FILE"],
    "import": ["FILE", "NAME"],
}


@commands.command()
def models(
    action: Annotated[
        Literal["list", "use", "rename", "delete", "export", "import"], Argument()
    ] = "list",
    words: Annotated[list[str] | None, Argument(metavar="...")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List models, or use, rename, delete, export or import one."""
    from ..workflows.model_sharing import export_model, import_model, use_model
    from ..workflows.models import in_use, model_tasks

    opened, words = open_workspace(workspace), words or []
    if len(words) != len(USAGE[action]):
        raise UserError(" ".join(["Write: lesionlab models", action, *USAGE[action]]))
    if action == "use":
        use_model(opened, *words)
    elif action == "rename":
        opened.models.rename(*words)
    elif action == "delete":
        opened.models.delete(*words)
    elif action == "export":
        export_model(opened, words[0], Path(words[1]))
    elif action == "import":
        import_model(opened, words[1], Path(words[0]).read_bytes())
    listed = [
        {"name": name, "task": task, "in_use": name == in_use(opened, task)}
        for name, task in model_tasks(opened).items()
    ]
    show({"models": listed}, as_json)
