"""DSC-EDLMGWO: a fine-tuned SE-DenseNet's features, into an ensemble that grey wolves tune."""

import math
from dataclasses import replace
from typing import Any

import keras
import numpy as np
from keras import layers

from ..imaging.arrays import Array
from ..networks.backbones import pretrained
from ..networks.excitation import with_gates
from ..networks.model_file import ModelFile
from ..search.study import Result, run_study
from .classifier import member_probabilities
from .ensemble import MEMBERS, SPACE, Members
from .heads import Stack, features_of, output_of, standardiser, through
from .job import Job, Outcome
from .network import LOGITS, POOLED, forward
from .training import Trainer


def _votes(stacks: list[Stack], features: Array) -> Array:
    outputs = np.hstack([output_of(stack, features) for stack in stacks])
    return member_probabilities(outputs, list(MEMBERS.values()))


def _tuned(job: Job, members: Members, val: Array, epochs: int) -> dict[str, Any]:
    tried: list[tuple[float, dict[str, Any]]] = []

    def score(settings: dict[str, Any]) -> Result:
        job.stage(0.6, 0.95)(len(tried) / job.trials, f"Wolf {len(tried) + 1} of {job.trials}")
        predicted = _votes(members.train(settings, epochs), val).mean(axis=0).argmax(axis=1)
        tried.append((float(np.mean(predicted == job.task.val.labels)), settings))
        return Result(tried[-1][0])

    run_study(SPACE, "gwo", job.trials, job.task.seed, lambda batch: list(map(score, batch)))
    return max(tried, key=lambda pair: pair[0])[1]


def train(job: Job) -> Outcome:
    task, epochs = job.task, job.settings.epochs
    short = math.ceil(epochs / 5)  # as published: 10 to fine-tune and for a candidate, then 50
    trainer = Trainer(task, job.folder, lambda image: with_gates(pretrained(task.backbone, image)))
    tuned = job.fit(trainer, replace(job.settings, epochs=short), job.stage(0, 0.5)).model()
    densenet = tuned.to_keras()
    deep = densenet.get_layer(POOLED).output
    predict, scaler = forward(keras.Model(densenet.input, deep)), tuned.card["scaler"]

    raw = features_of(task.train.pixels, predict, scaler, job.stage(0.5, 0.6))
    standardise = [standardiser(raw, "standardised")]
    members = Members(output_of(standardise, raw), task.train.labels, len(task.classes), task.seed)
    val = output_of(standardise, features_of(task.val.pixels, predict, scaler))
    settings = _tuned(job, members, val, short)
    job.progress(0.95, "Training the best ensemble")
    stacks = members.train(settings, epochs)

    features = through(standardise, deep)
    outputs = layers.Concatenate(name="members")([through(stack, features) for stack in stacks])
    card = {key: tuned.card[key] for key in ("task", "classes", "backbone", "scaler")}
    model = ModelFile.of(keras.Model(densenet.input, outputs), card | {"members": MEMBERS})

    def parts(pixels: Array) -> dict[str, Array]:
        raw, (kernel, bias) = features_of(pixels, predict, scaler), tuned.weights[LOGITS]
        votes = _votes(stacks, output_of(standardise, raw)).argmax(axis=2)
        alone = {f"{name} alone": vote for name, vote in zip(MEMBERS, votes, strict=True)}
        return alone | {"SE-DenseNet alone": (raw @ kernel + bias).argmax(axis=1)}

    return Outcome(model, parts, {"settings": settings})
