"""The commands that start the app, and ready a machine to run it with no network."""

import os
import subprocess
import sys
from typing import Annotated

import typer

from ..access import Access, network_addresses
from ..errors import UserError
from ..paths import ROOT
from .common import JsonOption, WorkspaceOption, open_workspace, progress_bar, show

commands = typer.Typer()


def _announce(access: Access, port: int) -> None:
    addresses = network_addresses(port)
    if access.mode == "demo":
        import segno

        segno.make(addresses[0], micro=False).terminal(compact=True)
        print("Visitors:", *addresses, sep="\n  ")
        print("The presenter's link. Keep it off the projector:")
    else:
        print("Anyone with one of these links can see and change the whole workspace:")
    for address in dict.fromkeys([f"http://localhost:{port}", *addresses]):
        print(f"  {address}/?token={access.secret}", flush=True)


@commands.command()
def app(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501.")] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Let a room try it, privately.")] = False,
    share: Annotated[bool, typer.Option("--share", help="Serve it behind a secret link.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Start the app. By default, for this machine only."""
    if demo and share:
        raise UserError("Choose one: --demo already gives the presenter a secret link.")
    access = Access("demo" if demo else "share" if share else "local")
    os.environ["LESIONLAB_WORKSPACE"] = str(open_workspace(workspace).folder)
    os.environ.update(access.environment())
    # Or the C library keeps, for every thread, the most memory that it ever used.
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    if access.mode != "local":
        _announce(access, port := port or 8501)
        # Streamlit's own greeting would ask an outside service for this machine's address.
        quiet = ["--server.headless=true", "--logger.hideWelcomeMessage=true"]
        command += ["--server.address=0.0.0.0", *quiet]
    command += [f"--server.port={port}"] if port else []
    # A fresh interpreter, because pages import this package under another name, `core`.
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


@commands.command()
def prefetch(
    backbone: Annotated[list[str] | None, typer.Option(help="Another one to fetch.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Download the default backbone and the starter images, for working offline."""
    from ..classification.presets import DEFAULT_BACKBONE
    from ..workflows.prefetching import prefetch

    with progress_bar() as progress:
        report = prefetch(
            open_workspace(workspace), [DEFAULT_BACKBONE, *(backbone or [])], progress
        )
    show(report, as_json)
