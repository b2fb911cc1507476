"""The command line, a thin layer over the rest of core."""

import sys

import typer

from ..errors import STORAGE_ERRORS, UserError, explain
from . import classification, datasets, models, preprocessing, runs, segmentation, server, training
from .common import printable

program = typer.Typer(
    help="A dermoscopy workbench for research and teaching, not diagnosis. "
    "With no command, starts the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for part in server, datasets, preprocessing, segmentation, training, classification, models, runs:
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
    except (UserError, *STORAGE_ERRORS) as error:
        sys.exit(f"Error: {printable(explain(error))}")
