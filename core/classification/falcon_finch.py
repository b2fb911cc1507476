"""The falcon-finch system: frozen features and statistics, into a CNN that a swarm tunes."""

from dataclasses import replace

import keras
import numpy as np
from keras import layers

from ..evaluation.class_scores import ClassScores
from ..imaging.arrays import Array
from ..networks.backbones import BACKBONES, pretrained
from ..networks.model_file import ModelFile
from ..progress import Progress, silent
from .finch_cnn import FFO, STATISTICS, FinchCnn
from .heads import features_of, through
from .job import Job, Outcome
from .network import LOGITS, POOLED, forward
from .pixel_statistics import pixel_statistics
from .sweeps import stretches, sweep


def train(job: Job) -> Outcome:
    task, epochs = job.task, job.settings.epochs
    image = keras.Input((task.setup.side, task.setup.side, 3), name="image")
    deep = layers.GlobalAveragePooling2D(name=POOLED)(pretrained(task.backbone, image).output)
    predict, scaler = forward(keras.Model(image, deep)), BACKBONES[task.backbone].scaler

    def rows_of(pixels: Array, progress: Progress = silent) -> Array:
        return np.hstack([features_of(pixels, predict, scaler, progress), pixel_statistics(pixels)])

    train, val = rows_of(task.train.pixels, job.stage(0, 0.5)), rows_of(task.val.pixels)
    cnn = FinchCnn(train, task.train.labels, len(task.classes), task.seed)
    for end, length in stretches(epochs):
        job.progress(0.5 + 0.1 * end / epochs, f"Epoch {end} of {epochs}")
        loss = cnn.learn(length)
        scores = ClassScores.of(task.classes, task.val.labels, cnn.predictions(val)["Plain CNN"])
        job.record(end, {"epoch": end, "loss": loss, "score": scores.balanced_accuracy.value})
    job.progress(0.6, "Tuning the output layer")
    cnn.tune(val, task.val.labels)

    statistics = keras.Input((STATISTICS,), name="statistics")
    joined = layers.Concatenate(name="joined")([cnn.projection(deep), statistics])
    whole = keras.Model([image, statistics], through([cnn.standardiser, *cnn.stack], joined))
    card = {"task": "classifier", "classes": task.classes, "backbone": task.backbone}
    model = ModelFile.of(whole, card | {"scaler": scaler, "statistics": True})
    model = replace(model, weights=model.weights | {LOGITS: cnn.output_layer(FFO)})

    findings = {}
    if job.families is not None:
        rows, labels = np.vstack([train, val]), np.concatenate([task.train.labels, task.val.labels])
        findings["sweeps"] = sweep(
            rows, labels, job.families, task.classes, epochs, task.seed, job.stage(0.6, 1)
        )

    def baselines(pixels: Array) -> dict[str, Array]:
        return {name: one for name, one in cnn.predictions(rows_of(pixels)).items() if name != FFO}

    return Outcome(model, baselines, findings)
