"""Where in an image a classifier found its evidence. Importing this imports TensorFlow."""

import threading
from contextlib import suppress
from typing import Any

import numpy as np
import tensorflow as tf
from tf_keras_vis.gradcam import Gradcam

from ..imaging.arrays import Array
from ..networks.model_file import ModelFile

# The GPU is for runs, and one heat map is quick without it.
with suppress(RuntimeError):  # this process already uses its devices
    tf.config.set_visible_devices([], "GPU")


class Explainer:
    """For a flat network that ends in logits. Safe to call from any thread."""

    def __init__(self, model: ModelFile) -> None:
        self._grad_cam = Gradcam(model.to_keras())
        self._layer = model.card["last_map"]
        self._lock = threading.Lock()

    def grad_cam(self, network_input: Array, target: int) -> Array | None:
        """From 0 to 1, at the last map's size. None if no region speaks for class `target`."""

        def score(logits: Any) -> Any:
            # What all the logits share changes no probability, so it is no evidence.
            return logits[:, target] - tf.reduce_mean(logits, axis=1)

        with self._lock:
            maps = self._grad_cam(
                score,
                network_input,
                penultimate_layer=self._layer,
                seek_penultimate_conv_layer=False,
                expand_cam=False,
                normalize_cam=False,
            )
        heat = np.asarray(maps)[0]
        return heat / heat.max() if heat.max() > 0 else None
