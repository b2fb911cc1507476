"""Commands that search for a classifier, evaluate a model, and classify images."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ..errors import UserError
from .common import JsonOption, WorkspaceOption, finish_run, open_workspace, progress_bar, show

commands = Typer()

Name = Annotated[str, Argument(help="The dataset.")]
MODEL_HELP = "A model's name or file."


@commands.command()
def search(
    name: Name,
    optimizer: Annotated[str, Option(help="hho, spasa, gwo, ffo, tpe or random.")] = "hho",
    space: Annotated[str, Option(help="quick, or hho-paper to fine-tune as published.")] = "quick",
    backbone: Annotated[str, Option(help="The pretrained network.")] = "mobilenetv2",
    trials: Annotated[int | None, Option(help="Trainings: 12 for quick, else 100.")] = None,
    seed: Annotated[int, Option(min=0, max=2**31)] = 0,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search for a dataset's best classifier, and score it on the test part."""
    from ..classification.presets import preset_named
    from ..workflows.search import Request, launch

    opened = open_workspace(workspace)
    budget = preset_named(space).trials if trials is None else trials
    request = Request(optimizer, space, backbone, budget, seed)
    show(finish_run(opened, launch(opened, opened.datasets.named(name), request)), as_json)


@commands.command()
def evaluate(
    model: Annotated[str, Argument(help=MODEL_HELP)],
    name: Name,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a classifier or a segmenter on the images of a dataset that it has not seen."""
    from ..classification.classifier import Classifier
    from ..workflows.classifier_scores import evaluate_classifier
    from ..workflows.models import find_model
    from ..workflows.segmenter_scores import evaluate_segmenter

    opened = open_workspace(workspace)
    found, dataset = find_model(opened, model), opened.datasets.named(name)
    with progress_bar() as progress:
        if found.card["task"] == "segmenter":
            summary = evaluate_segmenter(opened, found, dataset, progress).summary()
        else:
            summary = evaluate_classifier(opened, Classifier(found), dataset, progress).summary()
    show(summary, as_json)


@commands.command()
def classify(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Images, or folders of them.")],
    out: Annotated[Path, Option(dir_okay=False, metavar="FILE.csv", help="The table to write.")],
    model: Annotated[str | None, Option(help=f"{MODEL_HELP} By default, the newest.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write each image's class probabilities. For research and teaching, not diagnosis."""
    from ..classification.classifier import Classifier
    from ..workflows.classifying import classify_files, default_classifier
    from ..workflows.models import find_model

    opened = open_workspace(workspace)
    if model is None:
        if (newest := default_classifier(opened)) is None:
            raise UserError(
                "This workspace has no classifier. Make one with `lesionlab search NAME` on a "
                "labelled dataset, or give a model file with --model."
            )
        model = newest.name
    classifier = Classifier(find_model(opened, model))
    with progress_bar() as progress:
        report = classify_files(classifier, inputs, out, progress)
    show({"model": model, **report}, as_json)
