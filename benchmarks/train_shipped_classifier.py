"""Trains the shipped classifier: `python -m benchmarks.train_shipped_classifier WORKSPACE`.

Run it again to resume.
"""

import sys
from dataclasses import replace
from pathlib import Path

from core.cli.common import finish_run
from core.datasets.batches import in_batches
from core.networks.model_file import SUFFIX, ModelFile
from core.paths import ASSETS
from core.workflows.models import find_model
from core.workflows.recipe_request import RecipeRequest, launch
from core.workspace import Workspace
from core.workspace.datasets import Dataset
from core.workspace.images import Facts

from .ham10000 import CROPS, FRAMES, photos

CLASSES = ["MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC"]


def add_ham10000(workspace: Workspace) -> Dataset:
    dataset = workspace.datasets.ensure("HAM10000")
    stored = in_batches(
        lambda photo: (photo, workspace.images.store(photo.path.read_bytes())),
        photos(FRAMES, CROPS),
    )
    for batch in stored:
        with workspace.transaction():
            for photo, image in batch:
                name = f"{photo.path.parent.name}/{photo.path.name}"
                number, _ = workspace.images.insert(dataset.id, name, image)
                workspace.images.describe(number, Facts(photo.label, photo.part, photo.lesion))
    return dataset


def in_isic_order(model: ModelFile) -> ModelFile:
    order = [model.card["classes"].index(name) for name in CLASSES]
    last = {model.output: [values[..., order] for values in model.weights[model.output]]}
    return replace(model, card=model.card | {"classes": CLASSES}, weights=model.weights | last)


def main() -> None:
    workspace = Workspace(Path(sys.argv[1]))
    if not (runs := workspace.runs.all()):
        runs = launch(workspace, add_ham10000(workspace), RecipeRequest("transfer"))
    elif runs[0].resumable:
        workspace.runs.resume(runs[0].id)
    model = in_isic_order(find_model(workspace, finish_run(workspace, runs[0])["model"]))
    (ASSETS / "models" / f"classifier{SUFFIX}").write_bytes(model.to_bytes(compact=True))


if __name__ == "__main__":
    main()
