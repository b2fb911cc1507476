"""Propose, review, train, compare, take over."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import binary_dilation

from core.errors import UserError
from core.imaging.synthetic import synthetic_lesion
from core.progress import silent
from core.runs.supervisor import wait_for
from core.runs.worker import work
from core.segmentation.recipes import recipe_for
from core.workflows import proposing, segmenter_training
from core.workflows.models import load_segmenter
from core.workflows.segmenter_scores import evaluate_segmenter, trusted_mask_id
from core.workflows.segmenting import propose_mask
from core.workflows.training_masks import training_masks


def propose(workspace, dataset, method):
    run = proposing.launch(workspace, dataset, method)
    work(workspace, run.id)
    return workspace.runs.get(run.id)


def test_success_rates_count_what_the_area_rule_passes(workspace, add_synthetic):
    dataset = add_synthetic(20)
    rates = proposing.success_rates(propose(workspace, dataset, "hmb-mas"))
    images = workspace.images.of(dataset.id)
    passed = [i.label for i in images if propose_mask(workspace, i, "hmb-mas").mask is not None]
    assert 0 < len(passed) < 20
    assert [(r["images"], r["masks"]) for r in rates] == [
        (10, passed.count("synthetic even")),
        (10, passed.count("synthetic irregular")),
        (20, len(passed)),
    ]


def test_a_proposal_never_replaces_a_persons_mask(workspace, add_synthetic):
    dataset = add_synthetic(3, masks=False)
    edited, accepted, untouched = workspace.images.of(dataset.id)
    mask = np.ones((120, 160), bool)
    kept = [
        workspace.masks.add(edited.id, mask, "person", "Ada"),
        workspace.masks.add(accepted.id, mask, "method", "HMB-MAS"),
    ]
    workspace.masks.review(accepted.id, kept[1], "accepted", "Ada")
    propose(workspace, dataset, "unet")
    edited, accepted, untouched = workspace.images.of(dataset.id)
    assert [edited.mask_id, accepted.mask_id] == kept
    assert (untouched.mask_source, untouched.confidence > 0) == ("proposal", True)
    assert [trusted_mask_id(workspace, i) for i in (edited, accepted, untouched)] == [
        kept[0],
        None,
        None,
    ]


def test_unreviewed_masks_teach_only_when_asked(workspace, add_synthetic):
    dataset = add_synthetic(10, masks=False)
    propose(workspace, dataset, "hmb-mas-refined")
    with pytest.raises(UserError, match="accepted or imported"):
        segmenter_training.launch(workspace, dataset, recipe_for("fine-tune"))
    assert training_masks(workspace, dataset.id, True).sources() == {"proposed but not reviewed": 8}


def test_fine_tuning_learns_a_reviewers_taste_and_takes_over_only_when_chosen(
    workspace, add_synthetic, lesionlab
):
    dataset = add_synthetic(30, masks=False)
    for seed, image in enumerate(workspace.images.of(dataset.id)):
        generous = binary_dilation(synthetic_lesion(seed, image.size).mask, iterations=9)
        version = workspace.masks.add(image.id, generous, "person", "Ada")
        workspace.masks.review(image.id, version, "accepted", "Ada")
    run = segmenter_training.launch(workspace, dataset, recipe_for("fine-tune", epochs=8))
    run = wait_for(workspace, run.id, silent)
    assert run.state == "finished", workspace.runs.log(run.id)
    comparison, name = run.facts["result"]["comparison"], run.facts["result"]["model"]
    assert comparison["n"] == 6
    assert comparison["jaccard"] > comparison["previous_jaccard"] + 0.05
    assert len(workspace.runs.steps(run.id)) == 8

    scores = evaluate_segmenter(workspace, load_segmenter(workspace, name), dataset)
    assert (len(scores.images), scores.excluded) == (6, 24)
    assert lesionlab("evaluate", name, dataset.name, "--against", "unet")["comparison"]["n"] == 6
    assert propose_mask(workspace, image, "unet").author == "Shipped U-Net"
    workspace.models.use("segmenter", name)
    assert propose_mask(workspace, image, "unet").author == name


def test_confidence_is_fitted_only_on_images_that_are_new_to_the_model(
    workspace, add_synthetic, monkeypatch
):
    monkeypatch.setattr("core.segmentation.training.LEAST_FOR_CALIBRATION", 2)
    dataset, lines = add_synthetic(10), [load_segmenter(workspace).model.card["confidence_line"]]
    for _ in range(2):
        run = segmenter_training.launch(workspace, dataset, recipe_for("fine-tune", epochs=1))
        work(workspace, run.id)
        workspace.models.use("segmenter", workspace.runs.get(run.id).facts["result"]["model"])
        lines.append(load_segmenter(workspace).model.card["confidence_line"])
    assert lines[0] != lines[1] == lines[2]


def test_a_stored_run_knows_its_recipe_after_that_is_retitled(workspace, add_synthetic):
    recipe = replace(recipe_for("compact-unet"), title="Compact U-Net, as shipped")
    run = segmenter_training.launch(workspace, add_synthetic(5), recipe)
    assert "compact-unet" in segmenter_training.command(run, "toy")
