"""Commands for classification."""

import typer

commands = typer.Typer()
