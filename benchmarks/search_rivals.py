"""What LesionLab's search is timed against, in plain Keras: `python -m ... PLAN.json`.

They get the same images, split, backbone weights and oneDNN setting as LesionLab's worker.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")

import cv2
import keras
import numpy as np
import optuna
import tensorflow as tf
from sklearn.metrics import balanced_accuracy_score

from core.classification.classifier import scaled
from core.classification.presets import PRESETS
from core.classification.settings import WEIGHT_OPTIMISERS, Settings
from core.imaging.augmentation import balancing_copies
from core.imaging.scalers import scale
from core.networks.backbones import pretrained
from core.search.study import Result, run_study

Generator = tf.keras.preprocessing.image.ImageDataGenerator


class Script:
    def __init__(self, plan: dict[str, Any]) -> None:
        self.plan, self.side, self.classes = plan, plan["side"], plan["classes"]
        self.x = {part: np.stack([self._read(p) for p, _ in plan[part]]) for part in plan["parts"]}
        self.y = {part: np.array([label for _, label in plan[part]]) for part in plan["parts"]}
        self.best: tuple[float, float, keras.Model, str] | None = None
        keras.utils.set_random_seed(plan["seed"])

    def _read(self, path: str) -> np.ndarray:
        size = self.side, self.side
        return cv2.resize(
            cv2.imread(path, cv2.IMREAD_COLOR_RGB), size, interpolation=cv2.INTER_AREA
        )

    def network(self, learn_ratio: int, hidden_units: int, dropout: float) -> keras.Model:
        keras.backend.clear_session()
        backbone = pretrained("mobilenetv2", keras.Input((self.side, self.side, 3)))
        first = round((len(backbone.layers) - 1) * (1 - learn_ratio / 100))
        for index, layer in enumerate(backbone.layers):
            frozen = index < first or isinstance(layer, keras.layers.BatchNormalization)
            layer.trainable = not frozen
        x = keras.layers.GlobalAveragePooling2D()(backbone.output)
        x = keras.layers.Dense(hidden_units, "relu")(x) if hidden_units else x
        x = keras.layers.Dense(self.classes, "softmax")(keras.layers.Dropout(dropout)(x))
        return keras.Model(backbone.input, x)

    def predicted(self, network: keras.Model, part: str, scaler: str) -> np.ndarray:
        return network.predict(scaled(self.x[part], scaler), 128, verbose=0).argmax(axis=1)

    def validate(self, network: keras.Model, scaler: str) -> float:
        return balanced_accuracy_score(self.y["val"], self.predicted(network, "val", scaler))

    def consider(self, network: keras.Model, scaler: str, score: float) -> None:
        if self.best is None or score > self.best[0]:
            self.best = score, time.time(), network, scaler

    def result(self) -> dict[str, float]:
        assert self.best
        score, when, network, scaler = self.best
        predicted, truth = self.predicted(network, "test", scaler), self.y["test"]
        return {
            "validation": score,
            "reached": when,
            "accuracy": float(np.mean(predicted == truth)),
            "balanced_accuracy": balanced_accuracy_score(truth, predicted),
        }


def as_the_papers_do(script: Script) -> None:
    """Harris hawks over the published space, or the plan's own candidates."""
    x, y, plan = script.x["train"], script.y["train"], script.plan
    sources = balancing_copies(y, np.random.default_rng(plan["seed"]))
    flips = {"horizontal_flip": True, "vertical_flip": True}
    vary = Generator(
        False, False, False, False, False, 1e-6, 25, 0.15, 0.15, (0.8, 1.2), 8.5, **flips
    )
    x = np.concatenate([x, *(vary.random_transform(x[i])[None] for i in sources)])
    y = np.eye(script.classes)[np.concatenate([y, y[sources]])]

    def train(values: dict[str, Any]) -> Result:
        one, varied = Settings(**values), {}
        if one.augment:
            varied = {
                "rotation_range": one.rotation,
                "width_shift_range": one.width_shift,
                "height_shift_range": one.height_shift,
                "shear_range": np.degrees(np.arctan(one.shear)),
                "zoom_range": one.zoom,
                "horizontal_flip": one.horizontal_flip,
                "vertical_flip": one.vertical_flip,
                "brightness_range": sorted([1, one.brightness]),
            }
        images = Generator(preprocessing_function=lambda image: scale(image, one.scaler), **varied)
        network = script.network(one.learn_ratio, 1024, one.dropout)
        kind, options = WEIGHT_OPTIMISERS[one.weight_optimiser]
        network.compile(getattr(keras.optimizers, kind)(**options), "categorical_crossentropy")
        # Wrapping round avoids a last batch of one, on which oneDNN stalls.
        order = np.resize(np.arange(len(x)), -(-len(x) // one.batch_size) * one.batch_size)
        network.fit(images.flow(x[order], y[order], one.batch_size), epochs=one.epochs, verbose=0)
        script.consider(network, one.scaler, score := script.validate(network, one.scaler))
        return Result(score)

    if "candidates" in plan:
        for values in plan["candidates"]:
            train(values)
    else:
        space = PRESETS["hho-paper"].space({"epochs": str(plan["epochs"])})
        run_study(space, "hho", plan["trials"], plan["seed"], lambda batch: [*map(train, batch)])


def competently(script: Script) -> None:
    """Cached tf.data, TPE with a median pruner, and a space that has the learning rate."""
    plan, y = script.plan, script.y["train"]
    weights = (len(y) / script.classes / np.bincount(y))[y]
    rows = tf.data.Dataset.from_tensor_slices((scaled(script.x["train"], "imagenet"), y, weights))

    def flipped(image: Any, *rest: Any) -> tuple[Any, ...]:
        return tf.image.random_flip_up_down(tf.image.random_flip_left_right(image)), *rest

    batches = rows.cache().shuffle(len(y)).map(flipped).batch(32, True).prefetch(2)

    def objective(trial: optuna.Trial) -> float:
        ratio, dropout = (
            trial.suggest_int("ratio", 0, 50, step=10),
            trial.suggest_float("p", 0, 0.5),
        )
        network = script.network(ratio, 0, dropout)
        rate = trial.suggest_float("rate", 1e-4, 1e-2, log=True)
        network.compile(keras.optimizers.Adam(rate), "sparse_categorical_crossentropy")
        for epoch in range(plan["epochs"]):
            network.fit(batches, verbose=0, shuffle=False)
            trial.report(score := script.validate(network, "imagenet"), epoch)
            if epoch < plan["epochs"] - 1 and trial.should_prune():
                raise optuna.TrialPruned
        script.consider(network, "imagenet", score)
        return score

    sampler = optuna.samplers.TPESampler(n_startup_trials=5, seed=plan["seed"])
    pruner = optuna.pruners.MedianPruner(n_startup_trials=3)
    study = optuna.create_study(direction="maximize", sampler=sampler, pruner=pruner)
    study.optimize(objective, plan["trials"])


if __name__ == "__main__":
    rival = Script(json.loads(Path(sys.argv[1]).read_text()))
    (competently if rival.plan["rival"] == "competent" else as_the_papers_do)(rival)
    print(json.dumps(rival.result()))
