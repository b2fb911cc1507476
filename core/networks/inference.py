"""Running a model file on batches: through OpenVINO where it has every layer, else Keras."""

import threading
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ..imaging.arrays import Array
from .model_file import ModelFile

Predict: TypeAlias = Callable[..., Array]
"""One float32 batch for each of the network's inputs, to its one output."""


def keras_predictor(network: Any) -> Predict:
    def predict(*batches: Array) -> Array:
        count = len(batches[0])
        if count == 1:  # TensorFlow's oneDNN convolves a lone image 100 times slower on AVX2
            batches = tuple(batch.repeat(2, axis=0) for batch in batches)
        output = network.predict_on_batch(batches if len(batches) > 1 else batches[0])
        return np.asarray(output, np.float32)[:count]

    return predict


def predictor(model: ModelFile, exact: bool = False) -> Predict:
    """Safe to call from any thread. Unless `exact`, trades a little precision for speed."""
    from . import openvino_graph

    if not openvino_graph.supports(model):
        return keras_predictor(model.to_keras())
    request = openvino_graph.compile_graph(model, exact).create_infer_request()
    lock = threading.Lock()

    def predict(*batches: Array) -> Array:
        with lock:
            return np.asarray(request.infer(list(batches), share_inputs=True)[0])

    return predict
