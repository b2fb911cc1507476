"""The run that trains the click corrector."""

from dataclasses import asdict
from functools import partial

from ..networks.model_file import SUFFIX, ModelFile
from ..segmentation.recipes import Recipe
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from ..workspace.files import write_atomically
from ..workspace.runs import Run
from .models import SHIPPED_UNET, find_model, in_use
from .training_masks import load_examples, training_masks


def launch(workspace: Workspace, dataset: Dataset, recipe: Recipe, seed: int = 0) -> Run:
    training_masks(workspace, dataset.id, False)  # refuses now, not from the queue
    settings = {"recipe": asdict(recipe), "seed": seed, "previous": in_use(workspace, "segmenter")}
    return workspace.runs.submit(
        "clicks", f"{recipe.title} on {dataset.title}", dataset.id, settings
    )


def carry_out(workspace: Workspace, run: Run) -> None:
    from ..networks.device import device_in_use
    from ..networks.training import prepare, train_epochs
    from ..segmentation.click_training import ClickTraining

    recipe, seed = Recipe(**run.settings["recipe"]), run.settings["seed"]
    folder, progress = workspace.runs.folder(run.id), partial(workspace.runs.report, run.id)
    masks = training_masks(workspace, workspace.datasets.get(run.dataset_id).id, False)
    workspace.runs.note(run.id, device=device_in_use(), masks=masks.sources())
    train, val = (load_examples(workspace, p, folder, progress) for p in (masks.train, masks.val))

    prepare(seed)
    start = find_model(workspace, run.settings.get("previous", SHIPPED_UNET))
    training = ClickTraining(recipe, train, val, seed, start)
    path = folder / f"clicks{SUFFIX}"
    epochs = range(len(workspace.runs.steps(run.id)), recipe.epochs)
    for epoch, loss in train_epochs(
        training.network, training.batches, epochs, training.steps, folder, progress
    ):
        model = ModelFile.of(
            training.network, {"task": "click corrector", "recipe": asdict(recipe)}
        )
        write_atomically(path, model.to_bytes())
        due = epoch % 4 == 0 or epoch == recipe.epochs - 1  # it costs a third of an epoch
        score = training.validate(model) if due else None
        workspace.runs.add_step(run.id, epoch, {"epoch": epoch + 1, "loss": loss, "jaccard": score})
    workspace.runs.note(run.id, result={"model": str(path)})
