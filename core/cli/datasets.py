"""Commands for datasets."""

import typer

commands = typer.Typer()
