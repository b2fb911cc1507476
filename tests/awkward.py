"""Datasets that are too small or too bare for some of the work."""

from core.imaging.synthetic import synthetic_lesion
from core.imaging.writing import jpeg_bytes

AWKWARD = {
    "one image": ["nevus"],
    "one class": ["nevus"] * 8,
    "a class of two": ["nevus"] * 8 + ["melanoma"] * 2,
    "no labels": [None] * 4,
    "emptied": [],
}
"""Each image's label. None has a mask."""


def add_awkward(workspace):
    for name, labels in AWKWARD.items():
        dataset = workspace.datasets.ensure(name)
        for seed, label in enumerate(labels):
            data = jpeg_bytes(synthetic_lesion(seed, (96, 72)).image)
            workspace.images.add(dataset.id, f"{seed}.jpg", data, label)
    return workspace.datasets.all()
