"""A training step of ConvNeXt-Pico in Keras's own layers, and with LesionLab's stand-ins."""

import os
import time
from statistics import median

os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # as a run's worker has it

import keras
import numpy as np

from core.networks.backbones import pretrained
from core.networks.blocks_on_cpu import quicken

from .common import print_table

BATCH, ROUNDS = 16, 7


def images_a_second(side: int) -> list[float]:
    """Of each, taking turns so that both meet the same load."""
    networks = [pretrained("convnext-pico", keras.Input((side, side, 3))) for _ in range(2)]
    quicken(networks[1])
    rng, seconds = np.random.default_rng(0), [[], []]
    shapes = networks[0].input_shape, networks[0].output_shape
    batch = [rng.normal(size=(BATCH, *shape[1:])) for shape in shapes]
    for network in networks:
        network.compile(keras.optimizers.SGD(1e-6), "mse")
        network.train_on_batch(*batch)
    for _ in range(ROUNDS):
        for network, times in zip(networks, seconds, strict=True):
            start = time.perf_counter()
            network.train_on_batch(*batch)
            times.append(time.perf_counter() - start)
    return [round(BATCH / median(times), 1) for times in seconds]


if __name__ == "__main__":
    rows = [[side, *images_a_second(side)] for side in (128, 160, 192)]
    print_table(["Images a second, at px", "Keras", "LesionLab"], rows)
