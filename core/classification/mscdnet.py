"""MSCDNet's classifier: SqueezeNet, with the channels that binary dragonflies choose."""

from dataclasses import replace

import numpy as np
from keras import layers
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from ..imaging.arrays import Array
from ..networks import squeezenet
from ..networks.inference import tapped_predictor
from ..search.dragonflies import choose_bits
from .heads import CROSS_ENTROPY, compiled, features_of, fit, fixed_dense
from .job import Job, Outcome
from .network import LOGITS, POOLED
from .recipes import SQUEEZENET
from .training import Trainer

RETRAINING_EPOCHS = 10
SIZE_COST = 0.01
MOST_COMPARED = 5000
"""Of each part. Every choice of channels compares all pairs of images."""


def _choose_channels(job: Job, train: Array, val: Array) -> Array:
    scaler, task = StandardScaler().fit(train), job.task

    def sample(rows: Array, labels: Array) -> tuple[Array, Array]:
        chosen = np.sort(np.random.default_rng(task.seed).permutation(len(rows))[:MOST_COMPARED])
        return scaler.transform(rows[chosen]), labels[chosen]

    (train, known), (val, truth) = sample(train, task.train.labels), sample(val, task.val.labels)

    def cost(kept: Array) -> float:
        if not kept.any():
            return np.inf
        neighbours = KNeighborsClassifier(5, algorithm="brute")
        right = neighbours.fit(train[:, kept], known).score(val[:, kept], truth)
        return float((1 - SIZE_COST) * (1 - right) + SIZE_COST * kept.mean())

    rng = np.random.default_rng(task.seed)
    return choose_bits(cost, train.shape[1], rng, progress=job.stage(0.9, 1))


def train(job: Job) -> Outcome:
    task = job.task
    trainer = Trainer(task, job.folder, squeezenet.build if task.backbone == SQUEEZENET else None)
    model = job.fit(trainer, job.settings, job.stage(0, 0.85)).model()
    predict = tapped_predictor(model, [POOLED])

    def features(pixels: Array) -> Array:
        return features_of(pixels, lambda batch: predict(batch)[0], model.card["scaler"])

    job.progress(0.85, "Pooling the last map")
    learnt = features(task.train.pixels)
    kept = _choose_channels(job, learnt, features(task.val.pixels))

    def retrained(channels: Array) -> list[Array]:
        last = fixed_dense(model.weights[LOGITS][0], model.weights[LOGITS][1], LOGITS)
        stack = [layers.Dropout(job.settings.feature_dropout), last]
        network = compiled(stack, len(channels), CROSS_ENTROPY, 1e-3)
        fit(network, learnt * channels, task.train.labels, RETRAINING_EPOCHS)
        kernel, bias = last.get_weights()
        return [kernel * channels[:, None], bias]

    # The rival is retrained alike, so that the two differ only in the choice of channels.
    kernel, bias = retrained(np.ones_like(kept))
    return Outcome(
        replace(model, weights=model.weights | {LOGITS: retrained(kept)}),
        lambda pixels: {"Without BDA": (features(pixels) @ kernel + bias).argmax(axis=1)},
        {"channels_kept": int(kept.sum()), "channels": len(kept)},
    )
