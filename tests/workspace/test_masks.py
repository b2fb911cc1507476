import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core.errors import UserError
from core.workspace.queue import QueueFilter, QueueProgress

SIZE = 16, 12
MASK = np.eye(12, 16, dtype=bool)


@pytest.fixture
def images(workspace, add_synthetic):
    return workspace.images.of(add_synthetic(6, masks=False, size=SIZE).id)


def play(workspace, image, story):
    """Steps are an origin, which adds a version, or a verdict and a version's number."""
    versions = [None]
    for step in story.split(", "):
        what, _, number = step.partition(" ")
        if number:
            workspace.masks.review(image.id, versions[int(number)], what, "Ann")
        else:
            parent = versions[-1] if what == "person" else None
            versions.append(workspace.masks.add(image.id, MASK, what, "Ann", parent_id=parent))
    record = workspace.images.get(image.id)
    return versions.index(record.mask_id), record.mask_source, record.review


@pytest.mark.parametrize(
    ("story", "current", "source", "state"),
    [
        ("model, method", 2, "proposal", "pending"),
        ("reference, model", 1, "reference", "pending"),
        ("model, person, model", 2, "edited", "pending"),
        ("model, accepted 1, model", 1, "accepted", "accepted"),
        ("reference, person, accepted 2", 2, "accepted", "accepted"),
        ("model, accepted 1, person", 1, "accepted", "pending"),
        ("model, person, accepted 2, accepted 1", 1, "accepted", "accepted"),
        ("model, person, chosen 1, model", 1, "proposal", "pending"),
        ("model, accepted 1, flagged 1, model, failed 0", 1, "accepted", "flagged"),
        ("model, flagged 1, person", 2, "edited", "flagged"),
        ("model, flagged 1, accepted 1", 1, "accepted", "accepted"),
        ("method, model, rejected 2", 0, None, "rejected"),
        ("model, person, person, rejected 3", 0, None, "rejected"),
        ("model, accepted 1, rejected 1", 0, None, "rejected"),
        ("model, accepted 1, person, rejected 2", 1, "accepted", "accepted"),
        ("person, model, rejected 2", 1, "edited", "pending"),
        ("model, rejected 1, model", 2, "proposal", "pending"),
        ("model, rejected 1, accepted 1", 1, "accepted", "accepted"),
        ("failed 0", 0, None, "failed"),
        ("failed 0, rejected 0", 0, None, "rejected"),
    ],
)
def test_which_mask_stands(workspace, images, story, current, source, state):
    assert play(workspace, images[0], story) == (current, source, state)


def test_a_blind_version_never_stands_by_itself(workspace, images):
    workspace.masks.add(images[0].id, MASK, "person", "Ben", blind=True)
    assert workspace.images.get(images[0].id) == images[0]


def test_a_mask_of_another_size_is_refused(workspace, images):
    with pytest.raises(ValueError, match="does not fit"):
        workspace.masks.add(images[0].id, MASK.T, "person", "Ann")
    assert workspace.masks.versions(images[0].id) == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from([0.1, 0.5, 0.9]), st.booleans()), min_size=6, max_size=6),
    st.integers(0, 5),
    st.integers(1, 7),
    st.booleans(),
)
def test_the_queue_goes_round_in_order_of_confidence(workspace, images, plan, start, limit, back):
    masks = workspace.masks
    for image, (confidence, accepted) in zip(images, plan, strict=True):
        version = masks.add(image.id, MASK, "model", "U-Net", confidence=confidence)
        masks.review(image.id, version, "accepted" if accepted else "chosen", "Ann")
    order = sorted(range(6), key=lambda i: (plan[i][0], i), reverse=back)
    place = order.index(start)
    expected = [images[i].id for i in order[place + 1 :] + order[:place] if not plan[i][1]]
    where, done = QueueFilter(images[0].dataset_id), sum(accepted for _, accepted in plan)
    assert masks.queue.following(where, images[start].id, limit, back) == expected[:limit]
    assert masks.queue.progress(where) == QueueProgress(6 - done, 6, done)


def test_failures_come_first_and_images_with_no_mask_last_and_edits_move_nothing(workspace, images):
    masks, ids = workspace.masks, [image.id for image in images]
    masks.add(ids[1], MASK, "method", "HMB-MAS")
    masks.add(ids[2], MASK, "model", "U-Net", confidence=0.9)
    masks.add(ids[3], MASK, "model", "U-Net", confidence=0.2)
    masks.add(ids[3], MASK, "person", "Ann")
    masks.review(ids[4], None, "failed", "HMB-MAS")
    found = masks.queue.following(QueueFilter(images[0].dataset_id), None, 9)
    assert found == [ids[i] for i in (4, 3, 2, 1, 0, 5)]


def test_filters_narrow_the_queue_except_by_what_a_second_reader_must_not_know(workspace, images):
    def names(**narrowing):
        found = workspace.masks.queue.following(
            QueueFilter(images[0].dataset_id, **narrowing), None, 9
        )
        return [workspace.images.get(image_id).stem for image_id in found]

    assert names(label=images[1].label, split="train") == ["1", "5"]
    assert names(text="3.JPG") == ["3"]
    assert names(text="%") == []
    blind = names(show="unread", reader="Ben", label=images[1].label, text="3")
    assert sorted(blind) == list("012345") != blind
    with pytest.raises(UserError, match="can show"):
        names(show="flagged", reader="Ben")
