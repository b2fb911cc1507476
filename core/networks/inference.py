"""Running a model file on batches: through OpenVINO where it has every layer, else Keras."""

from collections.abc import Callable, Sequence
from queue import SimpleQueue
from typing import Any

import numpy as np

from ..imaging.arrays import Array
from .device import leave_gpu_to_runs
from .model_file import ModelFile

type Predict = Callable[..., Array]
"""One float32 batch for each of the network's inputs, to its one output."""


def _through_keras(network: Any, batches: Sequence[Array]) -> list[Array]:
    count = len(batches[0])
    if count == 1:  # TensorFlow's oneDNN convolves a lone image 100 times slower on AVX2
        batches = [batch.repeat(2, axis=0) for batch in batches]
    outputs = network.predict_on_batch(list(batches) if len(batches) > 1 else batches[0])
    several = outputs if isinstance(outputs, list | tuple) else [outputs]
    return [np.asarray(output, np.float32)[:count] for output in several]


def keras_predictor(network: Any) -> Predict:
    return lambda *batches: _through_keras(network, batches)[0]


def tapped_predictor(
    model: ModelFile, layers: Sequence[str], exact: bool = True, at_once: int = 1, batch: int = -1
) -> Callable[..., list[Array]]:
    """Gives the named layers' outputs. Safe to call from any thread."""
    from . import openvino_graph

    if not openvino_graph.supports(model):
        import keras

        leave_gpu_to_runs()
        whole = model.to_keras()
        network = keras.Model(whole.input, [whole.get_layer(name).output for name in layers])
        return lambda *batches: _through_keras(network, batches)
    graph = openvino_graph.compile_graph(model, layers, exact, at_once, batch)
    idle: SimpleQueue[Any] = SimpleQueue()
    for _ in range(at_once):
        idle.put(graph.create_infer_request())

    def predict(*batches: Array) -> list[Array]:
        request = idle.get()
        try:
            return list(request.infer(list(batches), share_inputs=True).to_tuple())
        finally:
            idle.put(request)

    return predict


def predictor(model: ModelFile, exact: bool = False, at_once: int = 1, batch: int = -1) -> Predict:
    """The network's output. The options are as for `compile_graph`."""
    predict = tapped_predictor(model, [model.output], exact, at_once, batch)
    return lambda *batches: predict(*batches)[0]
