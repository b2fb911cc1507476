import numpy as np
import pytest

from core.classification.classifier import Classifier
from core.workflows.classifying import grad_cam_overlay
from tests.colour_classifier import colour_classifier, tinted


@pytest.mark.parametrize("gain", [5, 5000], ids=["unsure", "saturated"])
def test_the_map_follows_each_classs_planted_patch(gain):
    from core.evaluation.explanations import Explainer

    image = np.zeros((32, 32, 3), np.float32)
    image[2:12, 20:30, 0] = image[22:26, 4:8, 2] = 1
    explainer = Explainer(colour_classifier(gain))
    assert np.allclose(explainer.grad_cam(image[None], 0), image[..., 0])
    assert np.allclose(explainer.grad_cam(image[None], 1), image[..., 2])


def test_no_evidence_gives_no_map_and_not_nan():
    classifier, image = Classifier(colour_classifier()), tinted("red")
    assert grad_cam_overlay(classifier, image, 1) is None
    assert grad_cam_overlay(classifier, image, 0).shape == image.shape
