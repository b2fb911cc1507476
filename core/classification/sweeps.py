"""The falcon-finch paper's two sweeps. Each fit starts afresh, and parts no family."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import GroupShuffleSplit, StratifiedGroupKFold

from ..evaluation.class_scores import ClassScores
from ..imaging.arrays import Array
from ..progress import Progress
from .finch_cnn import FinchCnn

FOLDS = 4, 6, 8, 10
TRAINING_PERCENTS = 40, 50, 60, 70, 80
READINGS = 5


def stretches(epochs: int) -> list[tuple[int, int]]:
    """Fifths of a training: the epoch at which each ends, and its length."""
    ends = sorted({round(epochs * n / READINGS) for n in range(1, READINGS + 1)} - {0})
    return [(end, end - start) for start, end in zip([0, *ends], ends, strict=False)]


def _divide(families: Array, share: float, seed: int) -> tuple[Array, Array]:
    splitter = GroupShuffleSplit(1, train_size=share, random_state=seed)
    return next(splitter.split(families, groups=families))


def _splits(labels: Array, families: Array, seed: int) -> Iterator[tuple[str, int, Array, Array]]:
    for folds in FOLDS:
        splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
        for learn, held in splitter.split(labels, labels, families):
            yield "folds", folds, learn, held
    for percent in TRAINING_PERCENTS:
        yield "training percent", percent, *_divide(families, percent / 100, seed)


def sweep(
    rows: Array,
    labels: Array,
    families: Array,
    classes: list[str],
    epochs: int,
    seed: int,
    progress: Progress,
) -> list[dict[str, Any]]:
    """A row for each sweep, setting, reading and method. A setting's folds are pooled."""
    splits = list(_splits(labels, families, seed))
    answers = defaultdict(list)
    for done, (kind, setting, learn, held) in enumerate(splits):
        progress(done / len(splits), f"Sweeps, fit {done + 1} of {len(splits)}")
        train, val = (learn[part] for part in _divide(families[learn], 0.85, seed))
        cnn = FinchCnn(rows[train], labels[train], len(classes), seed)
        for end, length in stretches(epochs):
            cnn.learn(length)
            cnn.tune(rows[val], labels[val])
            for method, predicted in cnn.predictions(rows[held]).items():
                answers[kind, setting, end, method].append([labels[held], predicted])
    table = []
    for key, pairs in answers.items():
        scores = ClassScores.of(classes, *np.hstack(pairs))
        figures = scores.n, scores.accuracy.value, scores.balanced_accuracy.value
        names = "sweep", "setting", "epochs", "method", "n", "accuracy", "balanced_accuracy"
        rates = {
            f"{rate} for {row['class']}": row[rate]
            for row in scores.per_class()
            for rate in ("sensitivity", "specificity")
        }
        table.append(dict(zip(names, (*key, *figures), strict=True)) | rates)
    return table
