"""Finding a model by what a user calls it, among the shipped, the trained and files."""

from functools import lru_cache
from pathlib import Path

from ..errors import UserError
from ..networks.model_file import SUFFIX, ModelFile
from ..paths import ASSETS
from ..segmentation.unet import Segmenter
from ..workspace import Workspace
from ..workspace.files import write_atomically

SHIPPED_UNET = "unet"


def model_paths(workspace: Workspace) -> dict[str, Path]:
    stored = {model.name: model.path for model in workspace.models.all()}
    return stored | {SHIPPED_UNET: ASSETS / "models" / f"{SHIPPED_UNET}{SUFFIX}"}


def _path(workspace: Workspace, name_or_path: str) -> Path:
    known = model_paths(workspace)
    path = known.get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise UserError(f"No model is named {name_or_path!r}. There are: {', '.join(known)}.")
    return path


def find_model(workspace: Workspace, name_or_path: str) -> ModelFile:
    return ModelFile.read(_path(workspace, name_or_path))


def export_compact(workspace: Workspace, name_or_path: str, out: Path) -> None:
    write_atomically(out, find_model(workspace, name_or_path).to_bytes(compact=True))


def segmenter_in_use(workspace: Workspace) -> str:
    """The name of the one that the user let take over, else of the shipped U-Net."""
    chosen = (model.name for model in workspace.models.all("segmenter") if model.in_use)
    return next(chosen, SHIPPED_UNET)


def segmenter_title(name: str) -> str:
    return "Shipped U-Net" if name == SHIPPED_UNET else name


@lru_cache(maxsize=3)
def _segmenter(path: Path) -> Segmenter:
    model = ModelFile.read(path)
    if model.card["task"] != "segmenter":
        raise UserError(f"That model is a {model.card['task']}, and masks need a segmenter.")
    return Segmenter(model)


def load_segmenter(workspace: Workspace, name_or_path: str | None = None) -> Segmenter:
    """Ready to predict, and kept so. By default, the one in use."""
    return _segmenter(_path(workspace, name_or_path or segmenter_in_use(workspace)))
