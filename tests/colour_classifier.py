"""A classifier with hand-set weights, whose answers can be worked out on paper."""

import numpy as np

from core.classification.examples import Examples
from core.imaging.writing import png_bytes
from core.networks.model_file import ModelFile

CLASSES = ["red", "blue"]


def colour_classifier(gain=5.0, seen=None):
    """Its logits are `gain` times the mean excess of red over blue, and of blue over red."""
    import keras

    image = keras.Input((32, 32, 3))
    excess = keras.layers.Conv2D(2, 1, activation="relu", use_bias=False, name="excess")
    logits = keras.layers.Dense(2, use_bias=False)
    network = keras.Model(image, logits(keras.layers.GlobalAveragePooling2D()(excess(image))))
    excess.set_weights([np.array([[[[1, -1], [0, 0], [-1, 1]]]])])
    logits.set_weights([gain * np.eye(2)])
    card = {"task": "classifier", "classes": ["red", "blue"], "scaler": "normalise"}
    return ModelFile.of(network, card | {"last_map": "excess"}, seen)


def tinted(colour, seed=0):
    """Green blotches, which differ with the seed and mean nothing to the classifier."""
    blotches = np.random.default_rng(seed).integers(0, 256, (8, 8), np.uint8)
    image = np.zeros((64, 64, 3), np.uint8)
    image[..., 1] = blotches.repeat(8, 0).repeat(8, 1)
    image[..., {"red": 0, "blue": 2}[colour]] = 102
    return image


def tinted_examples(labels, first_seed):
    pixels = [tinted(CLASSES[label], seed) for seed, label in enumerate(labels, first_seed)]
    return Examples(np.stack(pixels), np.array(labels))


def add_tinted(workspace, count, labels=CLASSES):
    dataset = workspace.datasets.ensure("tints")
    for seed in range(count):
        data = png_bytes(tinted(CLASSES[seed % 2], seed))
        workspace.images.add(dataset.id, f"{seed}.png", data, labels[seed % 2])
    return dataset
