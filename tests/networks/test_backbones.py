import os
import pickle
import subprocess
import sys

import h5py
import keras
import numpy as np
import pytest
import safetensors.numpy
from keras.src.legacy.saving.legacy_h5_format import save_weights_to_hdf5_group
from skimage import data

from core.classification.network import Trunk
from core.classification.settings import Setup
from core.errors import UserError
from core.imaging.arrays import resize
from core.networks import backbones
from core.networks.backbones import BACKBONES
from core.networks.inference import predictor
from core.networks.model_file import ModelFile
from core.networks.weights import Hub, KerasApplications
from core.paths import ROOT

TABBY_TO_EGYPTIAN_CAT = range(281, 286)
FETCHED = (
    *("mobilenetv2", "mobilenetv3-small", "mobilenetv3-large", "convnext-pico", "resnet18"),
    *("resnet34", "resnet50", "densenet121", "densenet201", "convnext-tiny"),
)
"""One or more of each layout on Hugging Face, except VGG's, whose files are 550 MB."""
EXPLAINER = """
import pathlib, pickle, sys
from core.classification.classifier import Classifier
from core.networks.model_file import ModelFile
from core.workflows.explaining import heat_for
for line in sys.stdin:
    folder = pathlib.Path(line.strip())
    classifier = Classifier(ModelFile.read(folder / "model"))
    image = pickle.loads((folder / "image").read_bytes())
    heats = [heat_for(classifier, image, 0, layer=one) for one in classifier.explained_layers[-2:]]
    (folder / "answer").write_bytes(pickle.dumps((classifier([image]).probabilities, heats)))
    print("done", flush=True)
"""


def sweep(names, always):
    marked = [pytest.param(n, marks=[] if n in always else pytest.mark.full) for n in names]
    return pytest.mark.parametrize("name", marked)


@sweep(FETCHED, ["mobilenetv2", "mobilenetv3-small", "convnext-pico", "resnet50"])
def test_loaded_weights_know_a_cat(name):
    pixels = keras.Input((224, 224, 3))
    output = backbones.pretrained(name, backbones.scaled_for(name, pixels)).output
    cat = resize(data.chelsea()[:, 75:375], (224, 224))[None].astype(np.float32)
    features = predictor(ModelFile.of(keras.Model(pixels, output), {}), True)(cat).mean((0, 1, 2))
    tensors = safetensors.numpy.load_file(backbones.weights_file(name))
    if "head.norm.weight" in tensors:
        features = (features - features.mean()) / features.std()
        features = features * tensors["head.norm.weight"] + tensors["head.norm.bias"]
    if "conv_head.bias" in tensors:
        features = tensors["conv_head.weight"][..., 0, 0] @ features + tensors["conv_head.bias"]
        features *= np.clip(features + 3, 0, 6) / 6
    head = next(key for key in ("fc", "classifier", "head.fc") if f"{key}.weight" in tensors)
    logits = tensors[f"{head}.weight"] @ features + tensors[f"{head}.bias"]
    assert logits.argmax() in TABBY_TO_EGYPTIAN_CAT


@pytest.fixture(scope="module")
def other_process():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", EXPLAINER], cwd=ROOT, **pipes) as process:
        yield process


@sweep(BACKBONES, ["mobilenetv3-small"])
def test_every_backbone_predicts_and_is_explained_in_a_new_process(name, other_process, tmp_path):
    """With random weights, at an odd size, and through all three of its taps."""
    keras.utils.set_random_seed(0)
    rng, setup = np.random.default_rng(0), Setup(75, "three depths")
    images = rng.integers(256, size=(4, 75, 75, 3), dtype=np.uint8)
    backbone = BACKBONES[name].build(keras.Input((75, 75, 3)))
    trunk = Trunk(backbone, BACKBONES[name].taps, setup, np.float32(images / 255))
    whole = trunk.candidate((), 0, 2).whole
    card = {"task": "classifier", "classes": ["a", "b"], "scaler": "normalise", "backbone": name}
    model = ModelFile.of(whole, card | {"last_map": trunk.last_map})
    (tmp_path / "model").write_bytes(model.to_bytes())
    (tmp_path / "image").write_bytes(pickle.dumps(images[0]))
    print(tmp_path, file=other_process.stdin, flush=True)
    assert other_process.stdout.readline() == "done\n"
    probabilities, heats = pickle.loads((tmp_path / "answer").read_bytes())
    expected = keras.ops.softmax(whole.predict_on_batch(np.float32(images / 255)))[:1]
    np.testing.assert_allclose(probabilities, expected, atol=0.01)
    assert len(heats) == 2 and all(h is None or (h.min() >= 0 and h.max() == 1) for h in heats)


def test_weights_in_keras_own_format_load_from_a_folder(tmp_path, monkeypatch):
    saved = keras.applications.MobileNet((32, 32, 3), weights=None, include_top=False)
    with h5py.File(tmp_path / "mobilenet.h5", "w") as file:
        save_weights_to_hdf5_group(file, saved)
    monkeypatch.setenv("LESIONLAB_WEIGHTS", str(tmp_path))
    loaded = backbones.pretrained("mobilenet", keras.Input((64, 64, 3)))
    assert all(map(np.array_equal, loaded.get_weights(), saved.get_weights(), strict=True))


@pytest.mark.parametrize(
    ("name", "message"),
    [("vgg19", r"VGG19.*vgg19\.safetensors"), ("nasnet-large", r"NASNetLarge.*nasnet-large\.h5")],
)
def test_unreachable_weights_say_how_to_supply_them(monkeypatch, name, message):
    def offline(*arguments):
        raise FileNotFoundError

    for source in Hub, KerasApplications:
        monkeypatch.setattr(source, "download", offline)
    with pytest.raises(UserError, match=f"{message}.*LESIONLAB_WEIGHTS"):
        backbones.pretrained(name, keras.Input((64, 64, 3)))


def test_an_unknown_name_lists_the_known():
    with pytest.raises(UserError, match="mobilenetv2"):
        backbones.backbone_named("alexnet")


def test_weights_download_under_a_mirror_s_endless_timeout(tmp_path):
    code = "from core.networks.backbones import *; BACKBONES['mobilenetv3-small'].source.download()"
    settings = {"HF_HOME": str(tmp_path), "HF_HUB_ETAG_TIMEOUT": "1500000000"}
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=os.environ | settings, check=True)
    assert next(tmp_path.rglob("model.safetensors")).stat().st_size > 1e6
