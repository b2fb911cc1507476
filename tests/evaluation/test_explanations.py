import numpy as np
import pytest

from core.classification.classifier import Classifier
from core.imaging.writing import png_bytes
from core.workflows.explaining import METHODS, heat_for, share_inside, survey
from tests.colour_classifier import add_tinted, colour_classifier, tinted


@pytest.mark.parametrize("gain", [5, 5000], ids=["unsure", "saturated"])
@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"saliency"}))
def test_the_map_follows_each_classs_planted_patch(method, gain):
    image = np.zeros((32, 32, 3), np.uint8)
    image[0:11, 21:32, 0] = image[21:27, 5:11, 2] = 255
    classifier = Classifier(colour_classifier(gain))
    for target, channel in (0, 0), (1, 2):
        heat = heat_for(classifier, image, target, method)
        assert heat.max() == 1 and share_inside(heat, image[..., channel] > 0) > 0.5


def test_saliency_marks_the_pixels_that_move_the_logit():
    image = np.zeros((32, 32, 3), np.uint8)
    image[2:12, 20:30, 0] = 255
    heat = heat_for(Classifier(colour_classifier()), image, 0, "saliency")
    assert np.allclose(heat, image[..., 0] / 255)


@pytest.mark.parametrize("method", METHODS)
def test_no_evidence_gives_no_map_and_not_nan(method):
    grey = np.full((32, 32, 3), 90, np.uint8)
    assert heat_for(Classifier(colour_classifier()), grey, 1, method) is None


def test_a_survey_lists_the_images_where_the_model_looks_elsewhere(workspace):
    dataset, patch = add_tinted(workspace, 0), np.zeros((64, 64), bool)
    patch[:32, :32] = True
    for seed, lesion in enumerate([patch, ~patch]):
        data = png_bytes(tinted("red", seed) * patch[..., None])
        workspace.masks.add(
            workspace.images.add(dataset.id, f"{seed}.png", data).id, lesion, "reference", ""
        )
    images = workspace.images.of(dataset.id)
    targets = [(image, 0) for image in images]
    on, off = survey(workspace, Classifier(colour_classifier()), targets, "grad-cam", None)
    assert (on.elsewhere, off.elsewhere, on.area) == (False, True, 0.25)
    assert on.inside > 0.95 and off.inside < 0.05
