"""What is held out stays held out, and what a person has judged stays judged."""

import numpy as np
import pytest

from core.datasets.seen import remember
from core.datasets.splits import family_numbers
from core.errors import UserError
from core.runs.worker import work
from core.segmentation.unet import Segmenter
from core.workflows import proposing
from core.workflows.labelled import labelled_parts
from core.workflows.models import find_model
from core.workflows.segmenter_scores import evaluate_segmenter, trusted_mask_id
from tests.colour_classifier import add_tinted, colour_classifier


def test_a_preview_or_a_refusal_fixes_no_split(workspace):
    dataset = add_tinted(workspace, 20, [None, None])
    with pytest.raises(UserError, match="no labels"):
        labelled_parts(workspace, dataset)
    workspace.images.update(["label"], [("ab"[number % 2], number) for number in range(1, 21)])
    preview = labelled_parts(workspace, dataset, keep=False)
    assert {image.split for image in workspace.images.of(dataset.id)} == {None}
    assert labelled_parts(workspace, dataset).digest() == preview.digest()


def test_lesion_numbers_that_restart_for_each_patient_tie_nobody(workspace):
    dataset = add_tinted(workspace, 4)
    ids = [("1", "Ann", 1), ("2", "Ann", 2), ("1", "Ben", 3), ("2", "Cy", 4)]
    workspace.images.update(["lesion_id", "patient_id"], ids)
    assert list(family_numbers(workspace, dataset.id).values()) == [0, 0, 1, 2]


def test_a_segmenter_is_not_scored_on_a_patient_that_it_has_learnt(workspace, add_synthetic):
    dataset = add_synthetic(3)
    learnt, same_patient, other = workspace.images.of(dataset.id)
    workspace.images.update(["patient_id"], [("Ann", learnt.id), ("Ann", same_patient.id)])
    model = find_model(workspace, "unet")
    model.seen.update(remember(workspace, [learnt]))
    scores = evaluate_segmenter(workspace, Segmenter(model), dataset)
    assert ([one.image.id for one in scores.images], scores.excluded) == ([other.id], 2)


def test_a_rejected_reference_is_no_truth(workspace, add_synthetic):
    (image,) = workspace.images.of(add_synthetic(1).id)
    workspace.masks.review(image.id, image.reference_id, "rejected", "Ann", "Wrong area")
    assert trusted_mask_id(workspace, workspace.images.get(image.id)) is None


def test_proposing_again_spares_rejections_and_saved_edits(workspace, add_synthetic):
    dataset = add_synthetic(3, masks=False)
    work(workspace, proposing.launch(workspace, dataset, "hmb-mas-refined").id)
    rejected, edited, _ = images = workspace.images.of(dataset.id)
    workspace.masks.review(rejected.id, rejected.mask_id, "rejected", "Ann", "No lesion")
    for origin in "reference", "person":
        workspace.masks.add(edited.id, np.ones((120, 160), bool), origin, "Ann")
    work(workspace, proposing.launch(workspace, dataset, "hmb-mas-refined").id)
    assert [len(workspace.masks.versions(image.id)) for image in images] == [1, 3, 2]
    assert workspace.images.get(rejected.id).review == "rejected"


def test_a_stopped_run_follows_its_model_to_a_new_name(workspace):
    workspace.models.add("old", "classifier", colour_classifier().to_bytes())
    run = workspace.runs.submit("classifier", "", add_tinted(workspace, 0).id, {"model": "old"})
    workspace.runs.cancel(run.id)
    workspace.models.rename("old", "new")
    assert workspace.runs.get(run.id).settings == {"model": "new"}


def test_proposals_are_not_scored_on_what_the_model_learnt(workspace, add_synthetic):
    dataset, model = add_synthetic(2), find_model(workspace, "unet")
    model.seen.update(remember(workspace, workspace.images.of(dataset.id)[:1]))
    workspace.models.add("tuned", "segmenter", model.to_bytes())
    workspace.models.use("segmenter", "tuned")
    work(workspace, proposing.launch(workspace, dataset, "unet").id)
    rates = proposing.success_rates(workspace.runs.get(1))
    held_out = evaluate_segmenter(workspace, Segmenter(model), dataset).summary()
    assert (rates[-1]["images"], held_out["n"]) == (2, 1)
    assert rates[-1]["jaccard"] == pytest.approx(held_out["jaccard"])
