"""Trains the shipped classifier: `python -m benchmarks.train_shipped_classifier WORKSPACE`.

Run it again to resume.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.classification.calibration import calibrated
from core.classification.examples import Examples
from core.classification.preparation import Preparation
from core.classification.recipes import CONTINUED
from core.cli.common import finish_run
from core.datasets.classes import ISIC_CODES
from core.imaging.reading import read_image
from core.networks.model_file import SUFFIX, ModelFile
from core.parallel import in_batches
from core.paths import ASSETS
from core.workflows.models import find_model
from core.workflows.recipe_request import RecipeRequest, launch
from core.workspace import Workspace
from core.workspace.datasets import Dataset
from core.workspace.images import Facts

from .ham10000 import CROPS, FRAMES, photos

LEAN = 0.25
"""Of each class's log frequency: the least step at which validation reaches the aim of 75%."""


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
    order = [model.card["classes"].index(name) for name in ISIC_CODES]
    last = {model.output: [values[..., order] for values in model.weights[model.output]]}
    return replace(model, card=model.card | {"classes": ISIC_CODES}, weights=model.weights | last)


def leaning_to_rare_classes(model: ModelFile) -> ModelFile:
    """Training allows for rarity, but too little once it knows the rare images by heart."""
    val = [photo for photo in photos(FRAMES, CROPS) if photo.part == "val"]
    labels = np.array([model.card["classes"].index(photo.label) for photo in val])
    prepare = Preparation.of(model.card)
    pixels = np.stack([prepare(read_image(photo.path)[0], model.input_side) for photo in val])
    kernel, bias = model.weights[model.output]
    rarity = -np.log(np.bincount(labels), dtype=np.float32)
    shift = LEAN * model.card["temperature"] * (rarity - rarity.mean())
    leaning = replace(model, weights=model.weights | {model.output: [kernel, bias + shift]})
    return calibrated(leaning, Examples(pixels, labels))


def trained(workspace: Workspace, request: RecipeRequest) -> str:
    """The model's name."""
    earlier = [run for run in workspace.runs.all() if run.settings["recipe"] == request.recipe]
    run, *_ = earlier or launch(workspace, add_ham10000(workspace), request)
    if run.resumable:
        workspace.runs.resume(run.id)
    return finish_run(workspace, run)["model"]


def main() -> None:
    workspace = Workspace(Path(sys.argv[1]))
    first = trained(workspace, RecipeRequest("transfer"))
    model = find_model(workspace, trained(workspace, RecipeRequest(CONTINUED, model=first)))
    compact = leaning_to_rare_classes(in_isic_order(model)).to_bytes(compact=True)
    (ASSETS / "models" / f"classifier{SUFFIX}").write_bytes(compact)


if __name__ == "__main__":
    main()
