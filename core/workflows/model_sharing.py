"""Models in and out of a workspace, each as one file."""

import tempfile
from pathlib import Path

import numpy as np

from ..errors import UserError
from ..imaging.synthetic import synthetic_lesion
from ..networks.model_file import ModelFile
from ..workspace import Workspace
from ..workspace.files import write_atomically
from ..workspace.models import SHIPPED, Task
from .models import find_model, model_path, model_tasks, ready


def export_model(workspace: Workspace, name: str, out: Path, compact: bool = False) -> None:
    """`compact` makes it a quarter of the size, and moves its predictions a little."""
    path = model_path(workspace, name)
    write_atomically(out, ModelFile.read(path).to_bytes(True) if compact else path.read_bytes())


def _tried(model: ModelFile) -> Task:
    """Refuses now what would otherwise fail on some page later."""
    image = synthetic_lesion(0, (64, 48)).image
    try:
        task: Task = model.card["task"]
        if task not in SHIPPED:
            raise UserError(f"That model is a {task}, not a classifier or a segmenter.")
        model.check_layers()
        predict = ready(model, task)
        output = predict(image).logits if task == "segmenter" else predict([image]).probabilities
        if np.isfinite(output).all():
            return task
        raise ValueError("its output is not a number")
    except (KeyError, IndexError, TypeError, ValueError, RuntimeError) as error:
        raise UserError(f"The model file is damaged: {str(error).splitlines()[0]}") from error


def import_model(workspace: Workspace, name: str, data: bytes) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "That file")).write_bytes(data)
        task = _tried(find_model(workspace, str(path)))
    workspace.models.add(name, task, data)


def use_model(workspace: Workspace, name: str) -> None:
    """Makes it the default of its task."""
    if name not in (tasks := model_tasks(workspace)):
        raise UserError(f"No model is named {name!r}. There are: {', '.join(tasks)}.")
    workspace.models.use(tasks[name], name)
