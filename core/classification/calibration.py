"""Making a classifier's probabilities mean what they say, by one temperature."""

from dataclasses import replace

import numpy as np

from ..networks.model_file import ModelFile
from .classifier import BATCH, Classifier, softmax
from .examples import Examples

LEAST_IMAGES = 100
TEMPERATURES = np.geomspace(0.5, 8, 121)


def calibrated(model: ModelFile, val: Examples) -> ModelFile:
    """With the temperature of least validation loss. Too few images leave it as it is."""
    if len(val.labels) < LEAST_IMAGES:
        return model
    classifier, starts = Classifier(model), range(0, len(val.labels), BATCH)
    log_odds = np.concatenate([classifier.looks(val.pixels[i : i + BATCH])[0] for i in starts])
    true = np.arange(len(log_odds)), val.labels
    losses = [-np.log(softmax(log_odds / t)[true] + 1e-12).mean() for t in TEMPERATURES]
    return replace(model, card=model.card | {"temperature": float(TEMPERATURES[np.argmin(losses)])})
