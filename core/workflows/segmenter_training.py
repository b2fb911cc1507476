"""The run that trains a segmenter and compares it with the one in use."""

from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from ..datasets.seen import new_to, remember, seen_among
from ..errors import UnknownModel, UserError
from ..imaging.writing import jpeg_bytes
from ..networks.model_file import ModelFile
from ..progress import held_at
from ..segmentation.recipes import RECIPES, Recipe, for_a_transformer
from ..segmentation.unet import Segmenter
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from ..workspace.files import write_atomically
from ..workspace.runs import Run
from .models import find_model, in_use
from .run_words import command_line
from .segmenter_scores import SegmenterScores, score_images
from .training_masks import load_examples, training_masks

SAMPLES = "samples.jpg"
"""In the run's folder: the latest epoch's predictions."""


def launch(
    workspace: Workspace,
    dataset: Dataset,
    recipe: Recipe,
    with_pending: bool = False,
    seed: int = 0,
) -> Run:
    training_masks(workspace, dataset.id, with_pending)  # refuses now, not from the queue
    previous = in_use(workspace, "segmenter")
    if not recipe.family and find_model(workspace, previous).is_transformer:
        recipe = for_a_transformer(recipe)
    settings = {
        "recipe": asdict(recipe),
        "with_pending": with_pending,
        "seed": seed,
        "previous": previous,
    }
    title = f"{recipe.title} on {dataset.title}"
    return workspace.runs.submit("segmenter", title, dataset.id, settings)


def command(run: Run, dataset: str) -> str:
    """That repeats it."""
    recipe = Recipe(**run.settings["recipe"])
    name = max(
        RECIPES,
        key=lambda name: (
            RECIPES[name].title == recipe.title,
            RECIPES[name].family == recipe.family,
        ),
    )
    options: dict[str, Any] = {"recipe": name, "epochs": recipe.epochs, "pipeline": recipe.pipeline}
    if recipe.family:
        options |= {"backbone": recipe.backbone, "width": recipe.width, "size": recipe.side}
    options |= {"seed": run.settings["seed"], "pending": run.settings["with_pending"]}
    return command_line("train", dataset, options)


def carry_out(workspace: Workspace, run: Run) -> None:
    from ..networks.device import device_in_use
    from ..networks.training import prepare, train_epochs
    from ..segmentation.training import SegmenterTraining

    recipe, seed, previous = (run.settings[key] for key in ("recipe", "seed", "previous"))
    recipe = Recipe(**recipe)
    folder, progress = workspace.runs.folder(run.id), partial(workspace.runs.report, run.id)
    dataset = workspace.datasets.get(run.dataset_id)
    masks = training_masks(workspace, dataset.id, run.settings["with_pending"])
    workspace.runs.note(run.id, device=device_in_use(), masks=masks.sources())
    start = None if recipe.family else find_model(workspace, previous)
    if start:
        masks = replace(masks, val=new_to(workspace, start.seen, masks.val))
    pipeline = recipe.pipeline or (start.card.get("pipeline", "") if start else "")
    train, val = (
        load_examples(workspace, part, folder, progress, pipeline)
        for part in (masks.train, masks.val)
    )

    prepare(seed)
    training = SegmenterTraining(recipe, train, val, seed, start)
    card = training.card | {
        "recipe": asdict(recipe),
        "masks": masks.sources(),
        "pipeline": pipeline,
    }
    # Before an interruption it may have learnt from masks that have since been withdrawn.
    learnt = ModelFile.read(own.path) if (own := workspace.models.of_run(run.id)) else start
    seen = remember(workspace, masks.train + masks.val, learnt.seen if learnt else None)
    done = workspace.runs.steps(run.id)
    best = max((step["jaccard"] or 0 for step in done), default=0)
    epochs = range(len(done), recipe.epochs)
    for epoch, loss in train_epochs(
        training.network, training.batches, epochs, training.steps, folder, progress
    ):
        score, samples = training.validate()
        write_atomically(folder / SAMPLES, jpeg_bytes(samples))
        # A schedule that falls to zero ends at its best, and validation would only add noise.
        if score is None or score >= best or not recipe.published:
            best = score or 0
            data = ModelFile.of(training.network, card, seen).to_bytes()
            workspace.models.save(run.id, "segmenter", data)
        workspace.runs.add_step(run.id, epoch, {"epoch": epoch + 1, "loss": loss, "jaccard": score})

    progress(1, "Calibrating confidence")
    if (stored := workspace.models.of_run(run.id)) is None:
        raise UserError("This run's model has been deleted. Start a new training.")
    model = training.in_eight_bits(ModelFile.read(stored.path))
    # On images that it may have learnt, it would come out too sure.
    if not (start and masks.val and seen_among(workspace, start.seen, masks.val)):
        model = training.with_confidence(model)
    name = workspace.models.save(run.id, "segmenter", model.to_bytes())

    def scores(one: ModelFile) -> SegmenterScores:
        segmenter = Segmenter(one, many=True)
        return score_images(workspace, segmenter, masks.test, held_at(1, progress))

    new, comparison = scores(model), None
    with suppress(UnknownModel):  # it has been deleted since
        comparison = new.compared_with(scores(start or find_model(workspace, previous)))
    test = new.summary() | {"excluded": new.excluded + masks.left_out}
    result = {"model": name, "masks": masks.sources(), "test": test}
    workspace.runs.note(run.id, result=result | {"comparison": comparison})
