"""The command line, a thin layer over the rest of core."""

import sqlite3
import sys

import typer

from ..errors import UserError
from . import classification, datasets, runs, segmentation, server
from .common import printable

program = typer.Typer(
    help="A dermoscopy workbench for research and teaching, not diagnosis. "
    "With no command, starts the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for part in server, datasets, segmentation, classification, runs:
    program.add_typer(part.commands)


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments.insert(0, "app")
    try:
        sys.exit(program(arguments, prog_name="lesionlab", standalone_mode=False))
    except typer.TyperException as error:
        print(f"Error: {printable(error.format_message())}", file=sys.stderr)
        sys.exit(2)
    except (UserError, OSError, sqlite3.OperationalError) as error:
        sys.exit(f"Error: {printable(error)}")
