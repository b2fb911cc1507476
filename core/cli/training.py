"""Commands that search for a classifier, and train a classifier or a segmenter by recipe."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from ..errors import UserError
from .common import JsonOption, Name, WorkspaceOption, finish_runs, open_workspace, show

if TYPE_CHECKING:
    from ..workspace import Workspace

commands = Typer()

Seed = Annotated[int, Option(min=0, max=2**31)]
Size = Annotated[int | None, Option(help="The input's side in pixels.")]
PipelineOption = Annotated[
    str | None, Option(help="Preprocessing: a saved pipeline's name, or such as 'clahe;median'.")
]
LesionCrop = Annotated[bool, Option("--lesion-crop", help="Show a classifier only the lesion.")]
SET_HELP = "Fix or narrow a setting: epochs=3, dropout=0.1..0.4, scaler=robust,min-max."


def _pipeline(workspace: Workspace, name_or_text: str | None) -> str | None:
    from ..workflows.preprocessing import find_pipeline

    return name_or_text and str(find_pipeline(workspace, name_or_text))


def _each(names: str | None) -> list[str | None]:
    return [*dict.fromkeys(name.strip() for name in names.split(","))] if names else [None]


@commands.command()
def search(
    name: Name,
    optimizer: Annotated[
        str | None, Option(help="hho, spasa, gwo, ffo, tpe or random. List several with commas.")
    ] = None,
    space: Annotated[str, Option(help="quick, thorough, hho-paper or spasa-paper.")] = "quick",
    backbone: Annotated[str | None, Option(help="The pretrained network, or several.")] = None,
    trials: Annotated[int | None, Option(help="Trainings. By default, the space's own.")] = None,
    seed: Seed = 0,
    objective: Annotated[str | None, Option(help="balanced_accuracy, accuracy, macro_f1.")] = None,
    size: Size = None,
    ranges: Annotated[
        list[str] | None, Option("--set", metavar="NAME=RANGE", help=SET_HELP)
    ] = None,
    prune: Annotated[bool | None, Option(help="Stop the trials that fall behind.")] = None,
    pipeline: PipelineOption = None,
    lesion_crop: LesionCrop = False,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Train on a Ray cluster.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search for a dataset's best classifier, and score it on the test part."""
    from ..workflows.labelled import labelled_parts
    from ..workflows.run_words import rough_duration
    from ..workflows.search_request import Request, launch

    opened = open_workspace(workspace)
    shared: dict[str, Any] = {"trials": trials, "seed": seed, "objective": objective, "size": size}
    shared |= {"prune": prune, "lesion_crop": lesion_crop, "ray": ray}
    shared["set"] = {key.strip(): text for key, _, text in (r.partition("=") for r in ranges or [])}
    shared["pipeline"] = _pipeline(opened, pipeline)
    requests = [
        Request.of(space, optimizer=one, backbone=network, **shared)
        for network in _each(backbone)
        for one in _each(optimizer)
    ]
    dataset = opened.datasets.named(name)
    census = labelled_parts(opened, dataset).census()
    seconds = sum(request.seconds(census) for request in requests)
    print(f"This machine's CPU should take {rough_duration(seconds)}.", file=sys.stderr)
    results = finish_runs(opened, [launch(opened, dataset, request) for request in requests])
    best = max(results, key=lambda result: result["validation"][requests[0].objective])
    if len(results) > 1:
        best = best | {"searches": list(map(_compared, requests, results, strict=True))}
    show(best, as_json)


def _compared(request: Any, result: dict[str, Any]) -> dict[str, Any]:
    keys = "accuracy", "balanced_accuracy", "balanced_accuracy_interval"
    test = {f"test_{key}": result["test"][key] for key in keys}
    names = {key: result[key] for key in ("run", "model")}
    names |= {"optimizer": request.optimizer, "backbone": request.backbone}
    return names | {"validation": result["validation"][request.objective], **test}


@commands.command()
def train(
    name: Name,
    recipe: Annotated[
        str,
        Option(
            help="Classifiers: fine-tune-classifier, fine-tune-regularised, transfer, mscdnet, "
            "falcon-finch, dsc-edlmgwo. "
            "Segmenters: fine-tune, dino-unet, unet, unet++, vnet, and more."
        ),
    ],
    backbone: Annotated[str | None, Option(help="A pretrained network.")] = None,
    model: Annotated[str | None, Option(help="The classifier to go on from.")] = None,
    epochs: Annotated[int | None, Option(min=1, help="Passes over the images.")] = None,
    size: Size = None,
    seed: Seed = 0,
    width: Annotated[float | None, Option(help="Scales a segmenter's filters.")] = None,
    pending: Annotated[bool, Option("--pending", help="Learn from unreviewed masks too.")] = False,
    pipeline: PipelineOption = None,
    lesion_crop: LesionCrop = False,
    trials: Annotated[int | None, Option(min=1, help="dsc-edlmgwo's candidates.")] = None,
    sweeps: Annotated[bool, Option("--sweeps", help="Run falcon-finch's two sweeps.")] = False,
    out: Annotated[Path | None, Option(dir_okay=False, help="Also write a compact copy.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a classifier on a dataset's labels, or a segmenter on its masks."""
    from ..classification.recipes import CLASSIFIER_RECIPES
    from ..segmentation.recipes import CLICKS, RECIPES, recipe_for
    from ..workflows import click_training, recipe_request, segmenter_training
    from ..workflows.model_sharing import export_model

    if recipe not in (known := [*CLASSIFIER_RECIPES, *RECIPES]):
        raise UserError(f"No recipe is named {recipe!r}. There are: {', '.join(known)}.")
    opened = open_workspace(workspace)
    pipeline = _pipeline(opened, pipeline)
    if recipe in CLASSIFIER_RECIPES:
        if width or pending:
            raise UserError("--width and --pending are for segmenters.")
        given = backbone, epochs, size, seed, pipeline, lesion_crop, trials, sweeps, model
        request = recipe_request.RecipeRequest(recipe, *given)
        runs = recipe_request.launch(opened, opened.datasets.named(name), request)
    else:
        if lesion_crop or trials or sweeps or model:
            raise UserError("--lesion-crop, --trials, --sweeps and --model are for classifiers.")
        chosen = recipe_for(recipe, backbone, epochs, width, size, pipeline)
        dataset = opened.datasets.named(name)
        if recipe == CLICKS:
            runs = [click_training.launch(opened, dataset, chosen, seed)]
        else:
            runs = [segmenter_training.launch(opened, dataset, chosen, pending, seed)]
    result, *masks = finish_runs(opened, runs)
    if recipe == "mscdnet":
        result["mask"] = masks[0] if masks else recipe_request.NO_MASKS
    if out:
        export_model(opened, result["model"], out, compact=True)
    show(result, as_json)
