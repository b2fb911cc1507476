"""Rounding a transformer's kernels to a few bits a weight, with little change in its output.

Each rounding error is made up for by the weights not yet rounded, as far as the layer's inputs are
correlated (Frantar et al., arXiv:2210.17323). Dermoscopy images are alike, so that is far.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..imaging.arrays import Array
from .inference import tapped_predictor
from .model_file import ModelFile, sources_of

COARSE, FINEST = 0.27, 0.0
"""The least spacing of levels, as a share of the typical weight. It sets the file's size."""
HIGHEST_LEVEL = 63
"""Beyond it, an older processor's sums of 8-bit products overflow."""


def round_kernel(kernel: Array, covariance: Array, spacing: float) -> tuple[Array, Array]:
    """A matrix of inputs by outputs on a grid, and each output's step."""
    typical, peak = np.sqrt(np.square(kernel).mean(axis=0)), np.abs(kernel).max(axis=0)
    step = np.maximum(spacing * typical, peak / HIGHEST_LEVEL) + np.float32(1e-12)
    order = np.argsort(-np.diag(covariance))
    damping = (0.01 * np.diag(covariance).mean() + 1e-9) * np.eye(len(order))
    carry = np.linalg.cholesky(np.linalg.inv(covariance[np.ix_(order, order)] + damping))
    rounded, errors = np.empty_like(kernel), np.zeros(kernel.shape)
    for done, row in enumerate(order):
        wanted = kernel[row] - carry[done, :done] @ errors[:done]
        rounded[row] = np.round(wanted / step).clip(-HIGHEST_LEVEL, HIGHEST_LEVEL) * step
        errors[done] = (wanted - rounded[row]) / carry[done, done]
    return rounded, step


def coarsened(model: ModelFile, batches: Iterable[Array], spacing: float) -> ModelFile:
    """With the 1×1 kernels of its encoder's blocks rounded to suit images like these."""
    sources = {
        layer["name"]: sources_of(layer)[0]
        for layer in model.layers
        if "-blocks-" in layer["name"] and layer["class_name"] == "Conv2D"
    }
    inputs_of = tapped_predictor(model, list(sources.values()))
    moments = {name: np.zeros((model.weights[name][0].shape[2] + 1,) * 2) for name in sources}
    for batch in batches:
        for name, inputs in zip(sources, inputs_of(batch.astype(np.float32)), strict=True):
            rows = np.pad(inputs.reshape(-1, inputs.shape[-1]), ((0, 0), (0, 1)), constant_values=1)
            moments[name] += rows.T @ rows
    weights, steps = dict(model.weights), {}
    for name, sums in moments.items():
        (kernel, bias), means = weights[name], sums / sums[-1, -1]
        mean = means[-1, :-1]
        covariance = means[:-1, :-1] - np.outer(mean, mean)
        rounded, steps[name] = round_kernel(kernel[0, 0], covariance, spacing)
        bias = (bias + mean @ (kernel[0, 0] - rounded)).astype(np.float32)
        weights[name] = [rounded[None, None], bias]
    return replace(model, weights=weights, steps=steps)
