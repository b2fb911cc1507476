from dataclasses import replace

import numpy as np
import pytest

from core.classification.classifier import Classifier, Verdicts
from core.datasets.classes import ClassTable
from core.datasets.seen import remember
from core.datasets.splits import parts
from core.errors import UserError
from core.evaluation.tables import by_group
from core.imaging.writing import jpeg_bytes, png_bytes
from core.workflows.classifier_exports import html_report, predictions_csv
from core.workflows.classifier_scores import evaluate_classifier
from core.workspace.images import Facts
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
    wrong = evaluation.predictions.predicted != evaluation.predictions.truth
    assert [evaluation.images[at].id for at in wrong.nonzero()[0]] == [images[2].id]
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
    ("label", "message"), [("green", "red, blue.*does not know green"), (None, "no labels")]
)
def test_a_dataset_that_cannot_be_scored_is_refused(workspace, label, message):
    add(workspace, "set", 0, "red", label)
    with pytest.raises(UserError, match=message):
        evaluate(workspace, "set")


def test_the_class_table_lets_a_model_be_scored_by_malignancy(workspace):
    table = ClassTable(workspace)
    table.define_as("red", "MEL")
    table.define_as("blue", "benign")
    rows = ("red", "Malignant"), ("blue", "malignant"), ("blue", "benign"), ("blue", "Nevus")
    for seed, row in enumerate(rows):
        add(workspace, "set", seed, *row)
    summary = evaluate(workspace, "set").summary()
    assert summary["confusion_matrix"] == [[2, 0], [1, 1]]
    assert (summary["malignancy"]["sensitivity"], summary["malignancy"]["specificity"]) == (0.5, 1)


def test_scores_by_a_column_put_many_numbers_into_quarters(workspace):
    for age in range(12):
        image = add(workspace, "set", age, "red", "red" if age < 6 else "blue")
        facts = {
            "age": str(age),
            "<b>sex": "fm"[age % 2] * (age > 0),
            "name": f"N{age}",
            "one": "x",
        }
        workspace.images.describe(image.id, Facts(metadata=facts))
    evaluation = evaluate(workspace, "set")
    groups = evaluation.groupings()
    assert "one" not in groups and set(groups["<b>sex"]) == {"f", "m", "not given"}
    rows = by_group(evaluation.predictions, groups["age"], "age")
    assert [(row["age "], row["Accuracy"][:4]) for row in rows] == [
        ("0 to 2", "100."),
        ("3 to 5", "100."),
        ("6 to 7", "0.0%"),
        ("8 to 11", "0.0%"),
    ]


def test_a_class_name_stays_text_in_the_report(workspace):
    names = ["</script><img src=x onerror=alert(1)>", "=blue"]
    for seed, (colour, name) in enumerate(zip(["red", "blue"], names, strict=True)):
        add(workspace, "set", seed, colour, name)
    model = colour_classifier()
    model.card["classes"] = names
    evaluation = evaluate_classifier(workspace, Classifier(model), workspace.datasets.named("set"))
    assert b"<img src=x" not in html_report(evaluation, names[0], model.card)
    assert b",'=blue" in predictions_csv(evaluation, names)


def test_predictions_are_those_scored_in_isics_columns(workspace):
    add(workspace, "set", 0, "red", "red")
    classes, chances = ["akiec", "bcc", "bkl", "df", "mel", "nv", "vasc"], np.eye(7)[[4]]
    flagged = replace(evaluate(workspace, "set"), verdicts=Verdicts(chances, np.array([True])))
    header, row = predictions_csv(flagged, classes).decode("utf-8-sig").splitlines()
    assert (header, row) == ("image,MEL,NV,BCC,AKIEC,BKL,DF,VASC", "0,1.0" + ",0.0" * 6)
