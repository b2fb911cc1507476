"""Finding a model by what a user calls it, among the shipped, the trained and files."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..classification.classifier import Classifier
from ..errors import UnknownModel, UserError
from ..networks.model_file import SUFFIX, ModelFile
from ..paths import ASSETS
from ..segmentation.unet import Segmenter
from ..workspace import Workspace
from ..workspace.models import SHIPPED, Task

SHIPPED_UNET, SHIPPED_CLASSIFIER = SHIPPED["segmenter"], SHIPPED["classifier"]
_TITLES = {SHIPPED_UNET: "Shipped U-Net", SHIPPED_CLASSIFIER: "Shipped classifier"}
_loading = threading.Lock()


def model_tasks(workspace: Workspace) -> dict[str, Task]:
    """By name: the newest first, and the shipped ones last."""
    stored = {model.name: model.task for model in workspace.models.all()}
    return stored | {name: task for task, name in SHIPPED.items()}


def model_path(workspace: Workspace, name_or_path: str) -> Path:
    known = {model.name: model.path for model in workspace.models.all()}
    known |= {name: ASSETS / "models" / f"{name}{SUFFIX}" for name in SHIPPED.values()}
    path = known.get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise UnknownModel(f"No model is named {name_or_path!r}. There are: {', '.join(known)}.")
    return path


def find_model(workspace: Workspace, name_or_path: str) -> ModelFile:
    return ModelFile.read(model_path(workspace, name_or_path))


def in_use(workspace: Workspace, task: Task) -> str:
    """The name of the model that the user let take over, else of the shipped one."""
    return next((m.name for m in workspace.models.all(task) if m.in_use), SHIPPED[task])


def model_title(name: str) -> str:
    return _TITLES.get(name, name)


def ready(model: ModelFile, task: Task, many: bool = False) -> Any:
    """`many` is as for `Segmenter`."""
    if model.card.get("task") != task:
        raise UserError(f"That model is a {model.card.get('task')}, and this needs a {task}.")
    if task == "classifier":
        return Classifier(model)
    return Segmenter(model, many=many)


@lru_cache(maxsize=5)
def _kept(path: Path, task: Task, many: bool) -> Any:
    return ready(ModelFile.read(path), task, many)


def _load(workspace: Workspace, task: Task, name_or_path: str | None, many: bool = False) -> Any:
    path = model_path(workspace, name_or_path or in_use(workspace, task))
    with _loading:  # or a roomful of visitors would each load it
        return _kept(path, task, many)


def load_segmenter(
    workspace: Workspace, name_or_path: str | None = None, many: bool = False
) -> Segmenter:
    """Ready to predict, and kept so. By default, the one in use."""
    return _load(workspace, "segmenter", name_or_path, many)


def load_classifier(workspace: Workspace, name_or_path: str | None = None) -> Classifier:
    """Ready to predict, and kept so. By default, the one in use."""
    return _load(workspace, "classifier", name_or_path)
