"""Readying a machine for a place with no network."""

from collections.abc import Sequence
from typing import Any

from ..datasets.archive import STARTER_NAME, download_starter_set
from ..datasets.samples import add_samples
from ..errors import UserError
from ..networks.backbones import backbone_named, weights_file
from ..progress import Progress
from ..workspace import Workspace


def prefetch(workspace: Workspace, backbones: Sequence[str], progress: Progress) -> dict[str, Any]:
    """`ready` says whether everything is here; `missing` gives the reason for what is not."""
    titles = {name: backbone_named(name).title for name in backbones}
    present, missing = [], []
    for name, title in titles.items():
        progress(0, f"Fetching {title}")
        try:
            weights_file(name)
            present.append(f"{title}'s weights")
        except UserError as error:
            missing.append({"what": f"{title}'s weights", "reason": str(error)})
    can_search = not missing
    try:
        reason = download_starter_set(workspace, progress).failure
    except UserError as error:
        reason = str(error)
    starters = [d for d in workspace.datasets.all() if d.name == STARTER_NAME]
    if count := sum(workspace.images.count(dataset.id) for dataset in starters):
        present.append(f"{count} starter images")
    else:
        missing.append({"what": "The starter images", "reason": reason or "None was found."})
        present.append(add_samples(workspace, progress).name)
    verdict = "Ready to work offline."
    if missing:
        lack = "with synthetic images only" if can_search else "but not to search or train"
        verdict = f"Ready to examine and correct offline, {lack}."
    return {"ready": not missing, "verdict": verdict, "present": present, "missing": missing}
