"""Trains the shipped classifier: `python -m benchmarks.train_shipped_classifier WORKSPACE`.

Run it again to resume.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from core.classification.calibration import calibrated
from core.classification.classifier import Classifier, softmax
from core.classification.examples import Examples
from core.classification.recipes import CONTINUED, REGULARISED
from core.cli.common import finish_run
from core.datasets.classes import ISIC_CODES
from core.imaging.arrays import Array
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

RESTRAINT = 0.02
"""On the biases' squares, since the rarest classes have only a few validation images."""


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


def evened(model: ModelFile) -> ModelFile:
    """With the biases that suit validation images when every class counts equally.

    Training allows for rarity, but too little once it knows the rare images by heart.
    """
    chosen = [photo for photo in photos(FRAMES, CROPS) if photo.part == "val"]
    classifier = Classifier(model)
    val = Examples(
        np.stack([classifier.prepared(read_image(photo.path)[0]) for photo in chosen]),
        np.array([classifier.classes.index(photo.label) for photo in chosen]),
    )
    logits = np.log(classifier.verdicts_on_prepared(val.pixels).if_familiar)

    def loss(guess: Array) -> float:
        scale, shifts = guess[0], guess[1:]
        right = softmax(scale * logits + shifts)[np.arange(len(logits)), val.labels]
        return np.mean(-np.log(right) * val.weights()) + RESTRAINT * shifts @ shifts

    scale, *shifts = minimize(loss, [1] + [0] * len(classifier.classes)).x
    kernel, bias = model.weights[model.output]
    bias = bias + np.float32(np.array(shifts) * model.card["temperature"] / scale)
    return calibrated(replace(model, weights=model.weights | {model.output: [kernel, bias]}), val)


def trained(workspace: Workspace, request: RecipeRequest) -> str:
    """The model's name."""
    earlier = [run for run in workspace.runs.all() if run.settings["recipe"] == request.recipe]
    run, *_ = earlier or launch(workspace, add_ham10000(workspace), request)
    if run.resumable:
        workspace.runs.resume(run.id)
    return finish_run(workspace, run)["model"]


def main() -> None:
    workspace = Workspace(Path(sys.argv[1]))
    name = None
    for recipe in "transfer", CONTINUED, REGULARISED:
        name = trained(workspace, RecipeRequest(recipe, model=name))
    compact = evened(in_isic_order(find_model(workspace, name))).to_bytes(compact=True)
    (ASSETS / "models" / f"classifier{SUFFIX}").write_bytes(compact)


if __name__ == "__main__":
    main()
