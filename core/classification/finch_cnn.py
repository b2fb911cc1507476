"""The falcon-finch paper's CNN on 109 features, the swarms that tune it, and its baselines."""

from typing import Any

import keras
import numpy as np
from keras import layers
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ..imaging.arrays import Array
from ..search.optimisers import OPTIMISERS
from ..search.swarm import Swarm
from .classifier import softmax
from .heads import compiled, fit, fixed_dense, output_of, standardiser
from .network import LOGITS

COMPONENTS, STATISTICS = 101, 8
MEMBERS, ITERATIONS = 20, 50
FFO = "FFO-tuned CNN"
TUNERS = {FFO: "ffo", "HHO-tuned CNN": "hho", "Sparrow-tuned CNN": "spasa"}


def _squared_error(truth: Any, logits: Any) -> Any:
    return keras.losses.mean_squared_error(truth, keras.ops.softmax(logits))


def _projection(deep: Array, seed: int) -> Any:
    """PCA as a layer, padded with zeros where there are too few images."""
    count = min(COMPONENTS, len(deep) - 1, deep.shape[1])
    kernel = np.zeros((deep.shape[1], COMPONENTS), np.float32)
    kernel[:, :count] = PCA(count, random_state=seed).fit(deep).components_.T
    return fixed_dense(kernel, -deep.mean(axis=0) @ kernel, "components")


class FinchCnn:
    """Everything that is fitted, from rows of a backbone's features and then the statistics."""

    def __init__(self, rows: Array, labels: Array, classes: int, seed: int) -> None:
        keras.utils.set_random_seed(seed)
        self._seed, self._one_hot, self._labels = seed, np.eye(classes, dtype=np.float32), labels
        self.projection = _projection(rows[:, :-STATISTICS], seed)
        self.standardiser = standardiser(self._joined(rows), "standardised")
        self._train = self._features(rows)
        self.stack = [layers.Reshape((COMPONENTS + STATISTICS, 1, 1), name="column")]
        for filters in 32, 64:
            options = {"padding": "same", "activation": "relu", "name": f"line{filters}"}
            pool = layers.MaxPooling2D((2, 1), name=f"halved{filters}")
            self.stack += [layers.Conv2D(filters, (3, 1), **options), pool]
        self.stack += [
            layers.Dropout(0.25, name="line_dropout"),
            layers.Flatten(name="row"),
            layers.Dense(64, "relu", name="hidden"),
            layers.Dense(classes, name=LOGITS),
        ]
        self._network = compiled(self.stack, COMPONENTS + STATISTICS, _squared_error, 1e-3)
        self._outputs: dict[str, Array] = {}
        self._classical = {
            "KNN": KNeighborsClassifier(min(5, len(rows))),
            "Decision tree": DecisionTreeClassifier(random_state=seed),
            "Random forest": RandomForestClassifier(100, random_state=seed),
            "SVM": SVC(),
        }
        for baseline in self._classical.values():
            baseline.fit(self._train, labels)

    def _joined(self, rows: Array) -> Array:
        components = output_of([self.projection], rows[:, :-STATISTICS])
        return np.hstack([components, rows[:, -STATISTICS:]])

    def _features(self, rows: Array) -> Array:
        return output_of([self.standardiser], self._joined(rows))

    def _hidden(self, rows: Array) -> Array:
        """What the output layer reads, and a 1 for its bias."""
        hidden = output_of(self.stack[:-1], self._features(rows))
        return np.column_stack([hidden, np.ones(len(rows), np.float32)])

    def learn(self, epochs: int) -> float:
        loss = fit(self._network, self._train, self._one_hot[self._labels], epochs)
        self._outputs = {"Plain CNN": np.vstack(self.stack[-1].get_weights())}
        return loss

    def tune(self, rows: Array, labels: Array) -> None:
        """Each swarm moves the output layer, for the least squared error on these images."""
        hidden, truth, start = self._hidden(rows), self._one_hot[labels], self._outputs["Plain CNN"]

        def layer_at(point: Array) -> Array:
            return (start + start.std() * (2 * point - 1).reshape(start.shape)).astype(np.float32)

        def cost(points: Array) -> Array:
            return np.array([np.mean((softmax(hidden @ layer_at(p)) - truth) ** 2) for p in points])

        for name, optimiser in TUNERS.items():
            swarm = Swarm(MEMBERS, start.size, np.random.default_rng(self._seed))
            swarm.positions[0] = 0.5  # Adam's own answer, so the cost cannot rise
            step = OPTIMISERS[optimiser].step
            assert step
            self._outputs[name] = layer_at(swarm.minimise(step, ITERATIONS, cost))

    def output_layer(self, method: str) -> list[Array]:
        return [self._outputs[method][:-1], self._outputs[method][-1]]

    def predictions(self, rows: Array) -> dict[str, Array]:
        features, hidden = self._features(rows), self._hidden(rows)
        classical = {name: model.predict(features) for name, model in self._classical.items()}
        return classical | {name: (hidden @ w).argmax(axis=1) for name, w in self._outputs.items()}
