import pytest

from core.datasets.classes import ClassTable, UnknownClasses
from core.errors import UserError

SEVEN = ["MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC"]


def test_usual_names_meet_their_codes(workspace):
    match = ClassTable(workspace).match(SEVEN, ["melanoma", "Nevus", "seborrheic_keratosis", "df"])
    assert match.classes == SEVEN
    assert match.numbers == {"melanoma": 0, "Nevus": 1, "seborrheic_keratosis": 4, "df": 5}


@pytest.mark.parametrize("labels", [["benign", "malignant"], ["NV", "SCC"]])
def test_otherwise_classes_are_summed_by_malignancy(workspace, labels):
    match = ClassTable(workspace).match(SEVEN, labels)
    assert match.members[:, 1].tolist() == [1, 0, 1, 1, 0, 0, 0]
    assert [match.numbers[label] for label in labels] == [0, 1]


def test_an_unknown_class_is_asked_about_and_the_answer_kept(workspace):
    with pytest.raises(UnknownClasses) as asked:
        ClassTable(workspace).match(SEVEN, ["NV", "Spitz"])
    assert asked.value.names == ["Spitz"]
    with pytest.raises(UserError, match="Melanoma"):
        ClassTable(workspace).define_as("Spitz", "odd")
    ClassTable(workspace).define_as("spitz", "nevus")
    assert ClassTable(workspace).match(SEVEN, ["NV", "Spitz"]).numbers == {"NV": 1, "Spitz": 1}


def test_a_label_that_covers_two_of_the_models_classes_gets_their_sum(workspace):
    classes = ["Melanoma Invasive", "Nevus", "Melanoma in situ"]
    match = ClassTable(workspace).match(classes, ["mel", "nv"])
    assert (match.classes, match.numbers) == (["Melanoma", "Nevus"], {"mel": 0, "nv": 1})
    assert ([0.25, 0.25, 0.5] @ match.members).tolist() == [0.75, 0.25]
    assert ClassTable(workspace).match(classes, classes[1:]).classes == classes
