"""The runs, models and datasets that whoever is looking may see.

The owner sees all of theirs. A visitor sees the published dataset and its finished runs, and can
change none of it. Everyone sees the recorded search.
"""

from typing import Any

from core.workflows.recorded import RECORDED, recording
from core.workspace.datasets import Dataset
from core.workspace.models import StoredModel
from core.workspace.runs import Run

from .context import owners_workspace, room, visitor

RECORDED_MODEL = " recorded"
"""No stored model's name starts with a space."""


def published() -> Dataset | None:
    return next((d for d in owners_workspace().datasets.all() if d.id == room().published), None)


def runs() -> list[Run]:
    """Newest first."""
    found = owners_workspace().runs.all()
    if visitor():
        shown = published()
        found = [r for r in found if shown and (r.dataset_id, r.state) == (shown.id, "finished")]
    return [*found, recording().run]


def steps(run: Run) -> list[dict[str, Any]]:
    return recording().trials if run.id == RECORDED else owners_workspace().runs.steps(run.id)


def dataset_name(run: Run) -> str | None:
    if run.id == RECORDED:
        return recording().dataset
    return owners_workspace().datasets.get(run.dataset_id).name if run.dataset_id else None


def models() -> list[StoredModel]:
    found = owners_workspace().models.all()
    if visitor():
        shown = {run.id for run in runs()}
        return [model for model in found if model.run_id in shown and model.task == "classifier"]
    return found


def run_title(run: Run) -> str:
    return run.title if run.id == RECORDED else f"{run.id}. {run.title}"


def model_name(run: Run) -> str | None:
    """What the Evaluate page calls the run's model, unless it has been deleted."""
    if run.id == RECORDED:
        return RECORDED_MODEL
    model = owners_workspace().models.of_run(run.id)
    return model.name if model else None
