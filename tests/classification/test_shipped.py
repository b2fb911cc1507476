import cv2
import numpy as np
import pytest
import skimage.data

from benchmarks.ham10000 import part_of
from core.datasets.names import isic_number
from core.datasets.sheets import read_table
from core.evaluation.class_scores import ClassScores
from core.imaging.reading import read_image
from core.workflows.models import load_classifier, model_path


@pytest.fixture
def classifier(workspace):
    assert model_path(workspace, "classifier").stat().st_size < 20e6
    return load_classifier(workspace)


def test_it_knows_held_out_lesions_and_has_learnt_none_of_them(classifier, real_data):
    sheet = read_table(real_data / "ham10000" / "HAM10000_metadata.csv")
    held_out = sheet[sheet.lesion_id.map(part_of) == "test"]
    learnt = set(classifier.model.seen["isic_ids"].tolist())
    assert len(learnt) > 7500 and not learnt & set(held_out.image_id.map(isic_number))
    sample = held_out.groupby("dx").head(20)
    images = [read_image(real_data / f"ham10000/images/{name}.jpg")[0] for name in sample.image_id]
    truth = np.array([classifier.classes.index(label.upper()) for label in sample.dx])
    verdicts = classifier(images)
    scores = ClassScores.of(classifier.classes, truth, verdicts.probabilities.argmax(axis=1))
    assert scores.balanced_accuracy.interval[1] > 0.75 and verdicts.unfamiliar.mean() < 0.05


def test_it_flags_what_is_no_lesion_and_ignores_mirroring(classifier, real_data):
    page = cv2.cvtColor(skimage.data.page(), cv2.COLOR_GRAY2RGB)
    blanks = [np.full((90, 120, 3), level, np.uint8) for level in (0, 255, (224, 180, 160))]
    lesion = read_image(real_data / "archive-export/ISIC_0010656.jpg", 512)[0]
    verdicts = classifier([skimage.data.chelsea(), page, *blanks, lesion, lesion[:, ::-1].copy()])
    assert verdicts.unfamiliar.tolist() == [True] * 5 + [False] * 2
    assert verdicts.probabilities[:5].max() < 0.25
    assert verdicts.probabilities[5] == pytest.approx(verdicts.probabilities[6], abs=1e-3)


def test_a_second_look_at_the_middle_clears_real_dermoscopy(classifier, real_data, monkeypatch):
    names = "ISIC_0010851", "ISIC_3760864", "ISIC_5719555", "ISIC_8750784"
    images = [read_image(real_data / f"archive-export/{name}.jpg", 512)[0] for name in names]
    assert not classifier(images).unfamiliar.any()
    monkeypatch.setattr("core.classification.classifier.middle", lambda whole: whole)
    assert classifier(images).unfamiliar.any()
