import pytest

from core.classification.classifier import Classifier
from core.datasets.seen import remember
from core.datasets.splits import parts
from core.errors import UserError
from core.imaging.writing import jpeg_bytes, png_bytes
from core.workflows.classifier_scores import evaluate_classifier
from tests.colour_classifier import colour_classifier, tinted


def add(workspace, name, seed, colour, label, encode=png_bytes):
    dataset = workspace.datasets.ensure(name)
    return workspace.images.add(dataset.id, f"{seed}.img", encode(tinted(colour, seed)), label)


def evaluate(workspace, name, seen=()):
    model = colour_classifier(seen=remember(workspace, seen) if seen else None)
    return evaluate_classifier(workspace, Classifier(model), workspace.datasets.named(name))


def test_cells_hold_their_images_whatever_the_labels_case(workspace):
    rows = ("red", "Red"), ("red", "red"), ("red", "BLUE"), ("blue", "blue"), ("blue", None)
    images = [add(workspace, "set", seed, *row) for seed, row in enumerate(rows)]
    evaluation = evaluate(workspace, "set")
    assert evaluation.summary()["confusion_matrix"] == [[2, 0], [1, 1]]
    assert [image.id for image, _ in evaluation.cell(1, 0)] == [images[2].id]
    assert (evaluation.summary()["n"], evaluation.excluded) == (4, 0)


def test_seen_images_their_copies_and_their_lesions_are_counted_out(workspace):
    learnt = [add(workspace, "old", seed, "red", "red") for seed in (0, 1)]
    copy = add(workspace, "new", 0, "red", "red", jpeg_bytes)
    same_lesion, fresh = (add(workspace, "new", seed, "red", "red") for seed in (2, 3))
    workspace.images.update(["lesion_id"], [("L1", copy.id), ("L1", same_lesion.id)])
    evaluation = evaluate(workspace, "new", learnt)
    assert ([image.id for image in evaluation.images], evaluation.excluded) == ([fresh.id], 2)
    nothing_left = evaluate(workspace, "old", learnt).summary()
    assert [nothing_left[key] for key in ("n", "excluded", "accuracy")] == [0, 2, None]


def test_on_its_own_dataset_a_model_is_scored_on_exactly_the_test_part(workspace):
    dataset = workspace.datasets.ensure("set")
    for number, (seed, part) in enumerate([(0, "train"), (1, "train"), (1, "test"), (2, "test")]):
        data = png_bytes(tinted("red", seed))
        workspace.images.add(dataset.id, f"{number}.png", data, "red", part)
    split = parts(workspace, dataset.id)
    assert evaluate(workspace, "set", split.train + split.val).images == split.test


@pytest.mark.parametrize(
    ("label", "message"), [("green", "not know the class green.*red, blue"), (None, "no labels")]
)
def test_a_dataset_that_cannot_be_scored_is_refused(workspace, label, message):
    add(workspace, "set", 0, "red", label)
    with pytest.raises(UserError, match=message):
        evaluate(workspace, "set")
