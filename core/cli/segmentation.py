"""Commands for segmentation."""

import typer

commands = typer.Typer()
