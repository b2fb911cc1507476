"""Storing what a reviewer did to a mask, without losing anyone's work."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..errors import UserError
from ..imaging.run_lengths import RunLengths
from ..workspace import Workspace
from ..workspace.images import ImageRecord
from ..workspace.mask_history import History, Review
from .review_agreement import pair_readings
from .segmenting import Proposal, propose_mask

LONGEST_NAME = 80
LONGEST_COMMENT = 2000


@dataclass(frozen=True)
class Submission:
    mask: RunLengths
    reviewer: str
    verdict: Literal["accepted", "rejected", "flagged"] | None = None
    """None only saves."""
    comment: str = ""
    base_id: int | None = None
    """The version that the reviewer started from."""
    method: str | None = None
    """Set when the mask is this method's proposal, untouched and not yet stored."""
    painted: RunLengths | None = None
    seen: int = 0
    """How many of the history's acts there were when the reviewer began."""
    blind: bool = False


@dataclass(frozen=True)
class Outcome:
    mask_id: int | None
    missed: list[Review]
    """What others did meanwhile. If anything, the mask is stored and the verdict held back."""


def submit(workspace: Workspace, image: ImageRecord, submission: Submission) -> Outcome:
    """Safe to repeat, as a browser does when the first answer never reached it."""
    _check(submission)
    proposal = propose_mask(workspace, image, submission.method) if submission.method else None
    masks, reviewer, verdict = workspace.masks, submission.reviewer, submission.verdict
    with workspace.transaction():
        history = masks.history(image.id)
        mask_id = _store(workspace, image, submission, history, proposal)
        if submission.blind:
            if verdict and mask_id:
                masks.readings.add(image.id, reviewer, mask_id)
                pair_readings(workspace, image.id)
            return Outcome(mask_id, [])

        since = history.acts[submission.seen :]
        if missed := [act for act in since if (act.reviewer, act.mask_id) != (reviewer, mask_id)]:
            return Outcome(mask_id, missed)
        if verdict in (None, "flagged") and mask_id:
            working = masks.history(image.id).working
            if proposal or not working or working.id != mask_id:
                masks.review(image.id, mask_id, "chosen", reviewer)
        if verdict and not (since and since[-1].verdict == verdict):
            _record_verdict(workspace, image, submission, mask_id, history)
    return Outcome(mask_id, [])


def _check(submission: Submission) -> None:
    if not 0 < len(submission.reviewer.strip()) <= LONGEST_NAME:
        raise UserError(f"A reviewer needs a name, of at most {LONGEST_NAME} characters.")
    if len(submission.comment) > LONGEST_COMMENT:
        raise UserError(f"A comment can have at most {LONGEST_COMMENT} characters.")
    if submission.verdict in ("rejected", "flagged"):
        if submission.blind:
            raise UserError("A second reader submits a mask, and neither rejects nor flags.")
        if not submission.comment.strip():
            raise UserError(f"Say why this mask is {submission.verdict}.")


def _store(
    workspace: Workspace,
    image: ImageRecord,
    submission: Submission,
    history: History,
    proposal: Proposal | None,
) -> int | None:
    """The id of the version that has the submitted pixels, added if they are new."""
    masks, mask = workspace.masks, submission.mask
    base = history.versions.get(submission.base_id or 0)
    if not (base or mask.area or submission.verdict == "accepted"):
        return None

    def unchanged(other: RunLengths) -> bool:
        return np.array_equal(other.lengths, mask.lengths)

    if base and base.blind >= submission.blind and unchanged(masks.runs(base.id)):
        return base.id
    if proposal and (proposal.mask is None or not unchanged(RunLengths.encode(proposal.mask))):
        proposal = None
    maker = (proposal.origin, proposal.author) if proposal else ("person", submission.reviewer)
    own = [
        version
        for version in history.versions.values()
        if (version.origin, version.author, version.blind) == (*maker, submission.blind)
    ]
    if own and unchanged(masks.runs(own[-1].id)):
        return own[-1].id
    if proposal:
        return masks.add(
            image.id,
            mask,
            proposal.origin,
            proposal.author,
            confidence=proposal.confidence,
            details=proposal.details,
            blind=submission.blind,
        )
    return masks.add(
        image.id,
        mask,
        "person",
        submission.reviewer,
        parent_id=base.id if base else None,
        blind=submission.blind,
        painted=submission.painted,
    )


def _record_verdict(
    workspace: Workspace,
    image: ImageRecord,
    submission: Submission,
    mask_id: int | None,
    history: History,
) -> None:
    masks, verdict, reviewer = workspace.masks, submission.verdict, submission.reviewer
    assert verdict is not None
    base_id = submission.base_id
    # Giving up on a correction also rejects the mask that needed it.
    if verdict == "rejected" and base_id != mask_id and base_id in history.versions:
        masks.review(image.id, base_id, verdict, reviewer, submission.comment)
    masks.review(image.id, mask_id, verdict, reviewer, submission.comment)
    if verdict == "accepted":
        masks.readings.settle(image.id, reviewer)
        pair_readings(workspace, image.id)
