"""Where a classifier found its evidence, through tf-keras-vis. This imports TensorFlow."""

import threading
from functools import cache, cached_property, partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from tf_keras_vis.gradcam import Gradcam
from tf_keras_vis.gradcam_plus_plus import GradcamPlusPlus
from tf_keras_vis.saliency import Saliency
from tf_keras_vis.scorecam import Scorecam

from ..imaging.arrays import Array
from ..networks.device import leave_gpu_to_runs
from ..networks.model_file import ModelFile

leave_gpu_to_runs()
keras.config.disable_interactive_logging()

SCORE_CAM_CHANNELS = 32
"""The most varied ones, each of which costs a pass through the network."""
_GRADIENT_CAMS = {"grad-cam": Gradcam, "grad-cam++": GradcamPlusPlus}
_RAW = {"seek_penultimate_conv_layer": False, "expand_cam": False, "normalize_cam": False}


def _head(model: ModelFile, layer: str, shape: tuple[int, ...]) -> keras.Model:
    """The layers after one that everything passes through, behind a stand-in for it."""
    model.check_layers()
    maps = keras.Input(shape)
    x = keras.layers.Identity(name=layer)(maps)
    names = [entry["name"] for entry in model.layers]
    for entry in model.layers[names.index(layer) + 1 :]:
        later = keras.saving.deserialize_keras_object(entry, safe_mode=True)
        x = later(x)
        later.set_weights(model.weights.get(later.name, []))
    return keras.Model(maps, x)


class Explainer:
    """For a flat network that ends in logits. Safe to call from any thread."""

    def __init__(self, model: ModelFile) -> None:
        self._model, self._last = model, model.card["last_map"]
        self._head = cache(partial(_head, model, self._last))
        self._lock = threading.Lock()

    @cached_property
    def _network(self) -> keras.Model:
        """It takes seconds to build, and the usual map needs only the head."""
        return self._model.to_keras()

    def __call__(
        self, method: str, inputs: Array, last_map: Array, target: int, layer: str
    ) -> Array:
        """Evidence for class `target` in a batch of one image, at the size of `layer`'s map."""

        def centred(logits: Any) -> Any:
            # What all the logits share changes no probability, so it is no evidence.
            return logits[:, target] - tf.reduce_mean(logits, axis=1)

        def near_zero(logits: Any) -> Any:  # Grad-CAM++ takes its exponential
            return centred(logits) - tf.stop_gradient(centred(logits))

        def from_probabilities(probabilities: Any) -> Any:  # which is all that Score-CAM gives
            return centred(tf.math.log(probabilities + 1e-30))

        with self._lock:
            if method == "saliency":
                maps = Saliency(self._network)(centred, inputs, normalize_map=False)
            elif method == "score-cam":
                channels = min(SCORE_CAM_CHANNELS, self._network.get_layer(layer).output.shape[-1])
                explain = Scorecam(self._network)
                maps = explain(from_probabilities, inputs, layer, max_N=channels, **_RAW)
            elif layer == self._last:
                head = self._head(last_map.shape[1:])
                maps = _GRADIENT_CAMS[method](head)(near_zero, last_map, layer, **_RAW)
            else:
                maps = _GRADIENT_CAMS[method](self._network)(near_zero, inputs, layer, **_RAW)
        return np.asarray(maps)[0]
