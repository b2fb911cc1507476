"""The command that asks whether a preprocessing pipeline helps."""

from typing import Annotated, Literal

from typer import Option, Typer

from .common import JsonOption, Name, WorkspaceOption, open_workspace, progress_bar, show

commands = Typer()


@commands.command()
def helps(
    name: Name,
    pipeline: Annotated[str, Option(help="A saved pipeline's name, or such as 'clahe;median'.")],
    measure: Annotated[Literal["unet", "hmb-mas", "hmb-mas-refined", "classifier"], Option()],
    limit: Annotated[int, Option(min=1, help="The most images to sample.")] = 200,
    with_test: Annotated[bool, Option("--with-test", help="Use the test part too.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the paired change in a score that a preprocessing pipeline makes."""
    from ..workflows.preprocessing import Experiment, find_pipeline

    opened = open_workspace(workspace)
    with progress_bar() as progress:
        experiment = Experiment(
            opened, find_pipeline(opened, pipeline), {}, limit, with_test, progress
        )
        result = experiment.on(opened.datasets.named(name), measure)
    show(result, as_json)
