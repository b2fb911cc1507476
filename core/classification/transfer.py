"""The shipped classifier's recipes: plain fine-tuning, and a measure of what is unfamiliar."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..imaging.arrays import Array
from ..imaging.augmentation import recopied
from ..networks.backbones import BACKBONES, backbone_of
from ..networks.inference import tapped_predictor
from ..networks.model_file import ModelFile
from .calibration import LEAST_IMAGES
from .examples import Examples
from .familiarity import Familiarity, pooled
from .heads import features_of
from .job import Job, Outcome
from .training import Trainer

SAMPLE = 3000


def _familiarity(job: Job, model: ModelFile) -> Familiarity:
    layers = [*filter(None, BACKBONES[job.task.backbone].taps[3:5]), model.card["last_map"]]
    predict, rng = tapped_predictor(model, layers), np.random.default_rng(job.task.seed)

    def pooled_maps(batch: Array) -> Array:
        return pooled(dict(zip(layers, predict(batch), strict=True)), layers)

    def features(part: Examples) -> Array:
        # As other cameras would show them, or a merely sharper image would seem unfamiliar.
        sample = part.sample(SAMPLE, part.pixels.shape[1], rng)
        varied = np.stack([recopied(image, model.input_side, rng) for image in sample])
        return features_of(varied, pooled_maps, model.card["scaler"])

    train, val = features(job.task.train), features(job.task.val)
    return Familiarity.fitted(layers, train, val)


def train(job: Job) -> Outcome:
    trainer = Trainer(job.task, job.folder, partial(backbone_of, job.start) if job.start else None)
    settings = replace(job.settings, scaler=job.start.card["scaler"]) if job.start else job.settings
    model = job.fit(trainer, settings, job.progress).model()
    model = replace(model, card=model.card | {"flips": True})
    if len(job.task.val.labels) >= LEAST_IMAGES:
        job.progress(1, "Measuring what its images are like")
        model = _familiarity(job, model).added_to(model)
    return Outcome(model)
