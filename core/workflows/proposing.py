"""The run that proposes a mask for every image of a dataset, and counts how often it could."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ..datasets.seen import unseen
from ..errors import UserError
from ..evaluation.mask_scores import jaccard
from ..imaging.run_lengths import RunLengths
from ..parallel import in_batches
from ..segmentation.hmb_mas import Settings
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from ..workspace.images import ImageRecord
from ..workspace.runs import Run
from .models import in_use
from .segmenting import METHODS, RULES, Proposal, Proposer, store_proposal

UNLABELLED = "Unlabelled"


def launch(
    workspace: Workspace, dataset: Dataset, method: str, rules: Settings | None = None
) -> Run:
    if not workspace.images.count(dataset.id):
        raise UserError(f"{dataset.name} has no images.")
    settings = {
        "method": method,
        "model": None if method in RULES else in_use(workspace, "segmenter"),
        "rules": rules and asdict(rules),
    }
    title = f"{rules.name if rules else METHODS[method]} masks for {dataset.title}"
    return workspace.runs.submit("propose", title, dataset.id, settings)


def carry_out(workspace: Workspace, run: Run) -> None:
    """An image gets no new version where a person has made, accepted or rejected the like."""
    rules = run.settings["rules"] and Settings(**run.settings["rules"])
    propose = Proposer(workspace, run.settings["method"], run.settings["model"], rules, many=True)
    images, last = (
        workspace.images.of(workspace.datasets.get(run.dataset_id).id),
        run.facts.get("last", 0),
    )
    tally: dict[str, list[float]] = run.facts["tally"] if last else {}
    fair = {image.id for image in unseen(workspace, propose.seen, images)}

    def outlined(
        image: ImageRecord,
    ) -> tuple[ImageRecord, Proposal, RunLengths | None, list[float]]:
        proposal = propose(workspace.images.pixels(image), image.size)
        score, truth = 0.0, image.reference_id if image.id in fair else None
        if truth and proposal.mask is not None:
            score = jaccard(proposal.mask, workspace.masks.pixels(truth))
        row = [1, proposal.reason is None, bool(truth), score]
        # A batch of full-size masks would fill the memory.
        runs = None if proposal.mask is None else RunLengths.encode(proposal.mask)
        return image, replace(proposal, mask=None), runs, row

    waiting = [image for image in images if image.id > last]
    done = len(images) - len(waiting)
    for batch in in_batches(outlined, waiting):
        with workspace.transaction():
            for image, proposal, runs, row in batch:
                label = image.label or UNLABELLED
                tally[label] = np.add(tally.get(label, 0.0), row).tolist()
                history = workspace.masks.history(image.id)
                if not (history.personal or history.has_rejected(proposal.author)):
                    store_proposal(workspace, image, proposal, runs)
            done += len(batch)
            workspace.runs.note(run.id, last=image.id, tally=tally)
            workspace.runs.report(run.id, done / len(images), f"Image {done} of {len(images)}")
    workspace.runs.note(run.id, result={"classes": success_rates(workspace.runs.get(run.id))})


def success_rates(run: Run) -> list[dict[str, Any]]:
    """By class and then overall. Jaccard is against unlearnt references; a failure scores 0."""
    tally = sorted(run.facts.get("tally", {}).items())
    if len(tally) > 1:
        tally.append(("All images", np.sum([row for _, row in tally], axis=0).tolist()))
    return [
        {
            "class": label,
            "images": int(tried),
            "masks": int(made),
            "success_rate": made / tried,
            "jaccard": total / scored if scored else None,
        }
        for label, (tried, made, scored, total) in tally
    ]
