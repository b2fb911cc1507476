import keras
import numpy as np
import pytest
import safetensors.numpy
from skimage import data

from core.errors import UserError
from core.imaging.arrays import resize
from core.networks import backbones
from core.networks.inference import predictor
from core.networks.model_file import ModelFile

TABBY_TO_EGYPTIAN_CAT = range(281, 286)


# VGG19 is absent: its weights are 550 MB, and test_segmenters loads stand-ins of the same layout.
@pytest.mark.parametrize("name", sorted(backbones.BACKBONES.keys() - {"vgg19"}))
def test_loaded_weights_know_a_cat(name):
    pixels = keras.Input((224, 224, 3))
    network = keras.Model(
        pixels, backbones.pretrained(name, backbones.imagenet_scaled(pixels)).output
    )
    cat = resize(data.chelsea()[:, 75:375], (224, 224))[None].astype(np.float32)
    features = predictor(ModelFile.of(network, {}), exact=True)(cat).mean(axis=(0, 1, 2))
    tensors = safetensors.numpy.load_file(backbones.weights_file(name))
    if "head.norm.weight" in tensors:
        features = (features - features.mean()) / features.std()
        features = features * tensors["head.norm.weight"] + tensors["head.norm.bias"]
    head = next(key for key in ("fc", "classifier", "head.fc") if f"{key}.weight" in tensors)
    logits = tensors[f"{head}.weight"] @ features + tensors[f"{head}.bias"]
    assert logits.argmax() in TABBY_TO_EGYPTIAN_CAT


def test_unreachable_weights_say_how_to_supply_them(monkeypatch):
    def offline(*arguments):
        raise FileNotFoundError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(UserError, match=r"VGG19.*vgg19\.safetensors.*LESIONLAB_WEIGHTS"):
        backbones.weights_file("vgg19")


def test_an_unknown_name_lists_the_known():
    with pytest.raises(UserError, match="mobilenetv2"):
        backbones.backbone_named("alexnet")
