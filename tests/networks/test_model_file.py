import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest

from core.errors import UserError
from core.networks import model_file
from core.networks.model_file import ModelFile
from core.paths import ROOT


def dense(*extra):
    keras.utils.set_random_seed(0)
    x = features = keras.Input((200,))
    for layer in keras.layers.Dense(100), *extra:
        x = layer(x)
    return keras.Model(features, x)


@pytest.mark.parametrize(("compact", "tolerance"), [(False, 0), (True, 0.02)])
def test_a_model_comes_back(tmp_path, compact, tolerance):
    network, path = dense(), tmp_path / "model"
    path.write_bytes(ModelFile.of(network, {"task": "x"}, {"ids": np.arange(3)}).to_bytes(compact))
    model, batch = ModelFile.read(path), np.ones((1, 200), np.float32)
    assert (model.card, model.seen["ids"].tolist()) == ({"task": "x"}, [0, 1, 2])
    np.testing.assert_allclose(model.to_keras()(batch), network(batch), atol=tolerance)
    assert (path.stat().st_size < 30_000) == compact


def test_format_2_opens_whole():
    """That release wrote it, compactly, from `dense()` with a kernel of these values."""
    model = ModelFile.read(Path(__file__).with_name("format-2.lesionlab"))
    kernel = np.sin(np.arange(20_000)).reshape(200, 100)
    np.testing.assert_allclose(model.to_keras()(np.eye(200)), kernel, atol=0.005)
    assert (model.card, model.seen["ids"].tolist()) == ({"task": "x"}, [0, 1, 2])
    assert model.tables["sizes"].tolist() == [4, 5]


def test_code_in_a_file_is_refused():
    with pytest.raises(UserError, match="Lambda"):
        ModelFile.of(dense(keras.layers.Lambda(lambda x: x + 1)), {}).to_keras()


def test_other_files_are_refused_by_name(tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(UserError, match=r"notes\.txt is not a LesionLab model"):
        ModelFile.read(tmp_path / "notes.txt")
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT", 99)
        (tmp_path / "future").write_bytes(ModelFile.of(dense(), {}).to_bytes())
    with pytest.raises(UserError, match="newer"):
        ModelFile.read(tmp_path / "future")


def test_a_mask_needs_neither_tensorflow_nor_openvinos_telemetry(workspace):
    script = f"""
import sys, pathlib, numpy
from core.workflows.models import load_segmenter
from core.workspace import Workspace
load_segmenter(Workspace(pathlib.Path({str(workspace.folder)!r})))(numpy.zeros((9, 9, 3), "u1"))
print(sorted({{"tensorflow", "keras", "openvino", "openvino_telemetry"}} & set(sys.modules)))
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert loaded.strip() == "['openvino']"
