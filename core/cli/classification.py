"""Commands that evaluate a model, classify images, and say what classes mean."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ..errors import UserError
from .common import JsonOption, Name, WorkspaceOption, open_workspace, progress_bar, show

commands = Typer()

MODEL_HELP = "A model's name or file."


@commands.command()
def evaluate(
    model: Annotated[str, Argument(help=f"{MODEL_HELP} The shipped ones: classifier, unet.")],
    name: Name,
    against: Annotated[str | None, Option(help="A second model, for a paired test.")] = None,
    report: Annotated[Path | None, Option(dir_okay=False, metavar="FILE.html")] = None,
    predictions: Annotated[Path | None, Option(dir_okay=False, metavar="FILE.csv")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a classifier or a segmenter on the images of a dataset that it has not seen."""
    from ..workflows.classifier_scores import evaluate_classifier
    from ..workflows.models import find_model, load_classifier, load_segmenter, model_title, ready
    from ..workflows.segmenter_scores import evaluate_segmenter
    from ..workspace.files import write_atomically

    opened = open_workspace(workspace)
    found, dataset = find_model(opened, model), opened.datasets.named(name)
    with progress_bar() as progress:
        if found.card["task"] == "segmenter":
            if report or predictions:
                raise UserError("--report and --predictions are for classifiers.")
            previous = load_segmenter(opened, against, many=True) if against else None
            segmenter = ready(found, "segmenter", many=True)
            scores = evaluate_segmenter(opened, segmenter, dataset, progress)
            summary = scores.summary()
            if previous:
                others = evaluate_segmenter(opened, previous, dataset, progress)
                summary["comparison"] = scores.compared_with(others)
        else:
            rival = load_classifier(opened, against) if against else None
            evaluation = evaluate_classifier(opened, ready(found, "classifier"), dataset, progress)
            summary = evaluation.summary()
            if rival:
                other = evaluate_classifier(opened, rival, dataset, progress)
                summary["comparison"] = evaluation.compared_with(other)
    if report or predictions:
        from ..workflows.classifier_exports import html_report, predictions_csv

        if not evaluation.images:
            raise UserError(f"The model has seen every labelled image of {name}: nothing to write.")
        if report:
            title = f"{model_title(Path(model).name)} on {dataset.title}"
            write_atomically(report, html_report(evaluation, title, found.card))
        if predictions:
            write_atomically(predictions, predictions_csv(evaluation, found.card["classes"]))
    show(summary, as_json)


@commands.command()
def classify(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Images, or folders of them.")],
    out: Annotated[Path, Option(dir_okay=False, metavar="FILE.csv", help="The table to write.")],
    model: Annotated[str | None, Option(help=f"{MODEL_HELP} By default, the one in use.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write each image's class probabilities. For research and teaching, not diagnosis."""
    from ..workflows.classifying import classify_files
    from ..workflows.models import in_use, load_classifier

    opened = open_workspace(workspace)
    model = model or in_use(opened, "classifier")
    with progress_bar() as progress:
        report = classify_files(load_classifier(opened, model), inputs, out, progress)
    show({"model": model, **report}, as_json)


@commands.command()
def classes(
    name: Annotated[str | None, Argument(help="A class to define.")] = None,
    means: Annotated[str | None, Option(help="benign, malignant, or a known class.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List what class names mean, or define one."""
    from ..datasets.classes import ClassTable

    table = ClassTable(open_workspace(workspace))
    if name and means:
        table.define_as(name, means)
    elif name or means:
        raise UserError("Give both: lesionlab classes NAME --means benign")
    rows = [{"name": key, **vars(meaning)} for key, meaning in table.meanings.items()]
    show({"classes": rows}, as_json)
