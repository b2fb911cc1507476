"""Making a classifier's probabilities mean what they say, by one temperature."""

from dataclasses import replace

import numpy as np

from ..networks.model_file import ModelFile
from ..progress import Progress, silent
from .classifier import BATCH, Classifier, softmax
from .examples import Examples

LEAST_IMAGES = 100
TEMPERATURES = np.geomspace(0.5, 8, 121)


def calibrated(model: ModelFile, val: Examples, progress: Progress = silent) -> ModelFile:
    """With the temperature of least Brier score on validation. Too few images leave it as it is."""
    if len(val.labels) < LEAST_IMAGES:
        return model
    classifier, count, batches = Classifier(model), len(val.labels), []
    for start in range(0, count, BATCH):
        progress(start / count, f"Calibrating on image {start + 1:,} of {count:,}")
        batches.append(classifier.looks(val.pixels[start : start + BATCH])[0])
    log_odds = np.concatenate(batches)
    truth = np.eye(len(classifier.classes))[val.labels]
    losses = [np.mean((softmax(log_odds / t) - truth) ** 2) for t in TEMPERATURES]
    return replace(model, card=model.card | {"temperature": float(TEMPERATURES[np.argmin(losses)])})
