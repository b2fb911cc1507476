"""The record of one real search, which ships so that a new install has something to show."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from ..evaluation.predictions import Predictions
from ..paths import ASSETS
from ..workspace import Workspace
from ..workspace.runs import Run
from .classifier_scores import Evaluation, evaluate_classifier
from .models import load_classifier

PATH = ASSETS / "recorded-search.json"
RECORDED = 0
"""Its run's id, which no workspace gives out."""


@dataclass(frozen=True)
class Recording:
    run: Run
    dataset: str
    trials: list[dict[str, Any]]
    evaluation: Evaluation


@cache
def recording() -> Recording:
    record = json.loads(PATH.read_bytes())
    truth, probabilities = (np.array(record[key]) for key in ("truth", "probabilities"))
    predictions = Predictions(record["classes"], truth, probabilities, record["malignant"])
    evaluation = Evaluation(predictions, record["excluded"], [])
    return Recording(Run(**record["run"]), record["dataset"], record["trials"], evaluation)


def record(workspace: Workspace, run_id: int) -> bytes:
    """Of a finished search. Its predictions are sorted, so none can be traced to an image."""
    run = workspace.runs.get(run_id)
    dataset = workspace.datasets.get(run.dataset_id)
    classifier = load_classifier(workspace, run.facts["result"]["model"])
    evaluation = evaluate_classifier(workspace, classifier, dataset)
    found = evaluation.predictions
    order = np.lexsort([found.probabilities[:, 0], found.truth])
    shown = replace(run, id=RECORDED, dataset_id=None, title=f"Recorded: {run.title}")
    values = {
        "run": asdict(shown),
        "dataset": dataset.name,
        "trials": workspace.runs.steps(run_id),
        "excluded": evaluation.excluded,
        "classes": found.classes,
        "malignant": found.malignant,
        "truth": found.truth[order].tolist(),
        "probabilities": found.probabilities[order].round(5).tolist(),
    }
    return json.dumps(values, separators=(",", ":")).encode()
