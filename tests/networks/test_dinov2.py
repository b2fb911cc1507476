import cv2
import keras
import numpy as np
import safetensors.numpy
from scipy.special import erf, softmax
from skimage import data

from core.imaging.arrays import resize
from core.networks import dinov2
from core.networks.dino_unet import SOURCE
from core.networks.inference import predictor
from core.networks.model_file import ModelFile


def as_published(tensors, image, blocks):
    """The paper's equations on its own weights and 14-pixel patches."""

    def linear(x, name):
        weight = tensors[f"{name}.weight"]
        return x @ weight.reshape(len(weight), -1).T + tensors[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return x * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    patches = image.reshape(4, 14, 4, 14, 3).transpose(0, 2, 4, 1, 3).reshape(16, -1)
    x = linear(patches, "embeddings.patch_embeddings.projection")
    table = tensors["embeddings.position_embeddings"][0]
    planes = table[1:].T.reshape(-1, 37, 37)
    places = np.array([cv2.resize(one, (4, 4), interpolation=cv2.INTER_CUBIC) for one in planes])
    x = np.r_[tensors["embeddings.cls_token"][0] + table[:1], x + places.reshape(-1, 16).T]
    for block in (f"encoder.layer.{index}" for index in range(blocks)):
        q, k, v = (
            np.hsplit(linear(norm(x, f"{block}.norm1"), f"{block}.attention.attention.{part}"), 6)
            for part in ("query", "key", "value")
        )
        y = np.hstack([softmax(q[head] @ k[head].T / 8, 1) @ v[head] for head in range(6)])
        y = linear(y, f"{block}.attention.output.dense")
        x = x + y * tensors[f"{block}.layer_scale1.lambda1"]
        y = linear(norm(x, f"{block}.norm2"), f"{block}.mlp.fc1")
        y = linear(y * (1 + erf(y / 2**0.5)) / 2, f"{block}.mlp.fc2")
        x = x + y * tensors[f"{block}.layer_scale2.lambda1"]
    return x


def test_it_computes_the_published_network_on_shrunken_patches():
    keras.config.set_dtype_policy("float32")
    tensors = safetensors.numpy.load_file(SOURCE.download())
    network = dinov2.build(keras.Input((64, 64, 3)), 3)
    dinov2.load(network, tensors)
    image = np.float32(resize(data.chelsea(), (64, 64)) / 64 - 2)
    expected = as_published(tensors, cv2.resize(image, (56, 56)), 3)
    in_openvino = predictor(ModelFile.of(network, {}), exact=True)
    for tokens in network([image[None]]), in_openvino(image[None]):
        np.testing.assert_allclose(tokens[0, :, 0], expected, atol=1e-3)
