"""The shipped classifier's recipes: plain fine-tuning, and a measure of what is unfamiliar."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from ..imaging.arrays import Array, Image
from ..imaging.augmentation import recopied
from ..imaging.patterns import random_pattern
from ..networks.backbones import BACKBONES, backbone_of
from ..networks.inference import tapped_predictor
from ..networks.model_file import ModelFile
from .calibration import LEAST_IMAGES
from .familiarity import Familiarity, pooled
from .heads import features_of
from .job import Job, Outcome
from .training import Trainer

SAMPLE, PATTERNS = 3000, 600


def _familiarity(job: Job, model: ModelFile) -> Familiarity:
    layers = list(filter(None, BACKBONES[job.task.backbone].taps[3:]))
    predict, rng = tapped_predictor(model, layers), np.random.default_rng(job.task.seed)

    def pooled_maps(batch: Array) -> Array:
        return pooled(dict(zip(layers, predict(batch), strict=True)), layers)

    def features(images: Iterable[Image]) -> Array:
        # As other cameras would show them, or a merely sharper image would seem unfamiliar.
        varied = np.stack([recopied(image, model.input_side, rng) for image in images])
        return features_of(varied, pooled_maps, model.card["scaler"])

    train, val = (
        features(part.sample(SAMPLE, part.pixels.shape[1], rng))
        for part in (job.task.train, job.task.val)
    )
    patterns = features(random_pattern(model.input_side, rng) for _ in range(PATTERNS))
    return Familiarity.fitted(layers, train, val, patterns)


def train(job: Job) -> Outcome:
    trainer = Trainer(job.task, job.folder, partial(backbone_of, job.start) if job.start else None)
    settings = replace(job.settings, scaler=job.start.card["scaler"]) if job.start else job.settings
    model = job.fit(trainer, settings, job.progress).model()
    model = replace(model, card=model.card | {"flips": True})
    if len(job.task.val.labels) >= LEAST_IMAGES:
        job.progress(1, "Measuring what its images are like")
        model = _familiarity(job, model).added_to(model)
    return Outcome(model)
