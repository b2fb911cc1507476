"""The command that starts the app."""

import os
import subprocess
import sys
from typing import Annotated

import typer

from ..paths import ROOT
from .common import WorkspaceOption, open_workspace

commands = typer.Typer()


@commands.command()
def app(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Start the app, for this machine only."""
    os.environ["LESIONLAB_WORKSPACE"] = str(open_workspace(workspace).folder)
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    command += [f"--server.port={port}"] if port else []
    # A fresh interpreter, because pages import this package under another name, `core`.
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)
