"""The shipped classifier's recipe: plain fine-tuning, and a measure of what is unfamiliar."""

from dataclasses import replace

import numpy as np

from ..imaging.arrays import Array
from ..networks.backbones import BACKBONES
from ..networks.inference import tapped_predictor
from ..networks.model_file import ModelFile
from .calibration import LEAST_IMAGES
from .classifier import BATCH, scaled
from .familiarity import Familiarity, pooled
from .job import Job, Outcome
from .training import Trainer

SAMPLE = 3000


def _familiarity(job: Job, model: ModelFile) -> Familiarity:
    layers = [tap for tap in BACKBONES[job.task.backbone].taps[3:5] if tap]
    predict, rng = tapped_predictor(model, layers), np.random.default_rng(job.task.seed)

    def features(pixels: Array) -> Array:
        rows = []
        for start in range(0, len(pixels), BATCH):
            maps = predict(scaled(pixels[start : start + BATCH], model.card["scaler"]))
            rows.append(pooled(dict(zip(layers, maps, strict=True)), layers))
        return np.concatenate(rows)

    parts = job.task.train, job.task.val
    train, val = (features(part.sample(SAMPLE, model.input_side, rng)) for part in parts)
    return Familiarity.fitted(layers, train, val)


def train(job: Job) -> Outcome:
    model = job.fit(Trainer(job.task, job.folder), job.settings, job.progress).model()
    model = replace(model, card=model.card | {"flips": True})
    if len(job.task.val.labels) >= LEAST_IMAGES:
        job.progress(1, "Measuring what its images are like")
        model = _familiarity(job, model).added_to(model)
    return Outcome(model)
