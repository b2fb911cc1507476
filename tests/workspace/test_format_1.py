"""`format-1/` is a workspace, with a model file, as format 1 wrote it. It is never rewritten."""

import shutil
from pathlib import Path

import numpy as np

from core.classification.trials import result_of, winner
from core.imaging.synthetic import synthetic_lesion
from core.workflows.classifier_scores import evaluate_classifier
from core.workflows.models import load_classifier
from core.workflows.search_request import Request
from core.workspace import Workspace
from tests.colour_classifier import tinted


def test_it_opens_whole(tmp_path):
    workspace = Workspace(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "old"))
    (dataset,), lesion = workspace.datasets.all(), synthetic_lesion(1, (64, 48))
    _, image = workspace.images.of(dataset.id)
    assert (dataset.title, image.label, image.split) == ("Drawn (synthetic)", "blue", "test")
    assert np.abs(workspace.images.pixels(image).astype(int) - lesion.image).mean() < 4
    assert np.array_equal(workspace.masks.pixels(image.reference_id), lesion.mask)
    assert np.array_equal(workspace.masks.pixels(image.mask_id), ~lesion.mask)
    assert [(r.reviewer, r.comment) for r in workspace.masks.reviews(image.id)] == [
        ("Ada", "Checked")
    ]
    assert (workspace.runs.get(1).state, workspace.runs.steps(1)) == ("cancelled", [{"epoch": 1}])

    search, (good, failed) = workspace.runs.get(2), workspace.runs.steps(2)
    assert (Request(**search.settings).optimizer, Request(**search.settings).size) == ("hho", 160)
    assert winner([good, failed])["score"] == 0.75 and result_of(failed).score is None

    classifier = load_classifier(workspace, "colours")
    assert classifier([tinted("red")]).probabilities.round(4).tolist() == [[0.8808, 0.1192]]
    assert evaluate_classifier(workspace, classifier, dataset).excluded == 1
    workspace.preferences.set("topic", "name", 1)
    assert Workspace(workspace.folder).preferences.of("topic") == {"name": 1}
