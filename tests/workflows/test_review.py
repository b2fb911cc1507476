import numpy as np
import pytest

from core.errors import UserError
from core.imaging.run_lengths import RunLengths
from core.workflows.review import Submission, submit
from core.workflows.review_agreement import agreement, agreement_by_readers
from core.workflows.review_sheets import describe_image
from core.workflows.segmenting import propose_mask
from core.workspace.queue import QueueFilter, QueueProgress


def band(columns):
    """Two of these overlap with a Jaccard index of narrower / wider."""
    return RunLengths.encode(np.tile(np.arange(160) < columns, (120, 1)))


@pytest.fixture
def images(workspace, add_synthetic):
    dataset = add_synthetic(3, masks=False)
    for image in workspace.images.of(dataset.id):
        workspace.masks.add(image.id, band(100), "model", "U-Net", confidence=0.5)
    return workspace.images.of(dataset.id)


@pytest.fixture
def send(workspace):
    """Submits as someone who has just opened the image."""

    def send(image, columns, reviewer="Ann", verdict="accepted", **fields):
        sheet = describe_image(workspace, image.id, reviewer if fields.get("blind") else None)
        fields = {"base_id": sheet["opened"], "seen": sheet["seen"], **fields}
        return submit(workspace, image, Submission(band(columns), reviewer, verdict, **fields))

    return send


def test_an_untouched_proposal_is_only_reviewed_and_an_edit_is_a_version(workspace, images, send):
    untouched, edited, _ = images
    assert send(untouched, 100).mask_id == untouched.mask_id
    saved = send(edited, 90, painted=band(5)).mask_id
    version = workspace.masks.versions(edited.id)[-1]
    assert (version.id, version.origin, version.parent_id) == (saved, "person", edited.mask_id)
    assert workspace.masks.painted(saved).area == 5 * 120
    assert workspace.images.get(edited.id).mask_id == saved


@pytest.mark.parametrize("verdict", [None, "accepted", "flagged"])
def test_a_repeated_request_adds_nothing(workspace, images, send, verdict):
    same = {"verdict": verdict, "comment": "hm", "base_id": images[0].mask_id, "seen": 0}
    first = send(images[0], 90, **same)
    acts = workspace.masks.history(images[0].id).acts
    assert send(images[0], 90, **same) == first
    assert workspace.masks.history(images[0].id).acts == acts


def test_a_stale_acceptance_does_not_displace_a_colleagues_correction(workspace, images, send):
    image = images[0]
    hers = send(image, 80).mask_id
    outcome = send(image, 100, "Ben", base_id=image.mask_id, seen=0)
    assert {act.reviewer for act in outcome.missed} == {"Ann"}
    assert workspace.images.get(image.id).mask_id == hers


def test_a_proposal_keeps_its_origin_only_if_it_is_really_untouched(workspace, images, send):
    proposal = propose_mask(workspace, images[0], "hmb-mas-refined")
    mask = RunLengths.encode(proposal.mask)
    submit(workspace, images[0], Submission(mask, "Ann", "accepted", method="hmb-mas-refined"))
    send(images[1], 70, base_id=None, method="hmb-mas-refined")
    kept, drawn = (workspace.masks.versions(image.id)[-1] for image in images[:2])
    assert (kept.origin, kept.details, drawn.origin) == ("method", proposal.details, "person")


def test_rejecting_keeps_the_strokes_but_leaves_no_mask(workspace, images, send):
    send(images[0], 100)
    with pytest.raises(UserError, match="Say why"):
        send(images[0], 90, verdict="rejected")
    outcome = send(images[0], 90, verdict="rejected", comment="Blurred")
    record = workspace.images.get(images[0].id)
    assert (record.review, record.mask_id) == ("rejected", None)
    assert workspace.masks.runs(outcome.mask_id).area == 90 * 120


def test_agreement_is_that_of_the_independent_readings(workspace, images, send):
    dataset_id = images[0].dataset_id
    for image, columns in zip(images, (50, 80, 100), strict=True):
        send(image, 100)
        send(image, columns, "Ben", blind=True)
    disputed = QueueFilter(dataset_id, "disputed")
    assert workspace.masks.queue.following(disputed, None, 9) == [images[0].id]
    send(images[0], 75, "Cy")

    readings = workspace.masks.readings.of_dataset(dataset_id)
    overall = agreement(readings, 0.65)
    assert [(r.jaccard, r.settled_by) for r in readings] == [(0.5, "Cy"), (0.8, None), (1, None)]
    assert overall.jaccard == pytest.approx(2.3 / 3)
    assert overall.dice == pytest.approx((100 / 150 + 160 / 180 + 1) / 3)
    assert (overall.count, overall.disagreements, overall.unsettled) == (3, 1, 0)
    assert agreement_by_readers(readings, 0.65) == {("Ann", "Ben"): overall}
    assert workspace.masks.queue.progress(disputed) == QueueProgress(0, 1, 1)


def test_the_second_reader_may_finish_first_and_neither_sees_the_other(workspace, images, send):
    image = images[0]
    his = send(image, 50, "Ben", blind=True).mask_id
    assert agreement(workspace.masks.readings.of_image(image.id), 0.65) is None
    assert "Ben" not in str(describe_image(workspace, image.id))

    send(image, 100)
    (reading,) = workspace.masks.readings.of_image(image.id)
    assert (reading.first_reader, reading.jaccard, reading.settled_by) == ("Ann", 0.5, None)
    assert [v["id"] for v in describe_image(workspace, image.id, "Ben")["versions"]] == [his]
    assert describe_image(workspace, image.id, "Cy")["versions"] == []
