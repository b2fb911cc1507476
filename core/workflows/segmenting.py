"""One way to ask any method for a mask."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ..errors import UserError
from ..imaging.arrays import Array, Image, Mask, Size, resize_mask
from ..imaging.run_lengths import RunLengths
from ..segmentation import hmb_mas
from ..segmentation.unet import Prediction
from ..workspace import Workspace
from ..workspace.images import ImageRecord
from ..workspace.mask_history import Origin
from .models import in_use, load_segmenter, model_title
from .review_agreement import pair_readings

METHODS = {"unet": "U-Net", "hmb-mas": "HMB-MAS", "hmb-mas-refined": "HMB-MAS refined"}
RULES = {"hmb-mas": hmb_mas.PUBLISHED, "hmb-mas-refined": hmb_mas.REFINED}
NO_LESION = "The U-Net found no lesion in this image."


@dataclass(frozen=True)
class Proposal:
    mask: Mask | None
    """At the image's full size. None when the method gave up."""
    reason: str | None
    """Why the mask is missing or empty."""
    origin: Origin
    author: str
    confidence: float | None = None
    details: dict[str, Any] = field(default_factory=dict)


def rule_proposal(outcome: hmb_mas.Outcome, settings: hmb_mas.Settings, size: Size) -> Proposal:
    mask = None if outcome.failure else resize_mask(outcome.region, size)
    return Proposal(mask, outcome.failure, "method", settings.name, details=asdict(settings))


def model_proposal(prediction: Prediction, model: str, size: Size) -> Proposal:
    reason = NO_LESION if prediction.empty else None
    author = model_title(model)
    return Proposal(prediction.mask(size), reason, "model", author, prediction.confidence)


class Proposer:
    """A method, with its model or its parameters."""

    def __init__(
        self,
        workspace: Workspace,
        method: str,
        model: str | None = None,
        settings: hmb_mas.Settings | None = None,
        many: bool = False,
    ) -> None:
        if method not in METHODS:
            raise UserError(f"No method is named {method!r}. There are: {', '.join(METHODS)}.")
        if model and method in RULES:
            raise UserError(f"{METHODS[method]} follows rules and takes no model.")
        self._settings = settings or RULES.get(method)
        self.seen: dict[str, Array] = {}
        if self._settings is None:
            self._model = model or in_use(workspace, "segmenter")
            self._segmenter = load_segmenter(workspace, self._model, many)
            self.seen = self._segmenter.model.seen

    def __call__(self, pixels: Image, size: Size) -> Proposal:
        """`pixels` may be a small copy of an image whose full size is `size`."""
        if self._settings:
            return rule_proposal(hmb_mas.segment(pixels, self._settings), self._settings, size)
        return model_proposal(self._segmenter(pixels), self._model, size)


def propose_mask(workspace: Workspace, image: ImageRecord, method: str) -> Proposal:
    return Proposer(workspace, method)(workspace.images.pixels(image), image.size)


def store_proposal(
    workspace: Workspace, image: ImageRecord, proposal: Proposal, encoded: RunLengths | None = None
) -> int | None:
    """Adds it to the image's history, and gives the new version's id if there is a mask."""
    mask = proposal.mask if encoded is None else encoded
    if mask is None:
        workspace.masks.review(image.id, None, "failed", proposal.author, proposal.reason or "")
        return None
    return workspace.masks.add(
        image.id,
        mask,
        proposal.origin,
        proposal.author,
        confidence=proposal.confidence,
        details=proposal.details,
    )


def keep_proposal(workspace: Workspace, image: ImageRecord, proposal: Proposal) -> None:
    """A person's choice to make it the image's current mask."""
    with workspace.transaction():
        if version := store_proposal(workspace, image, proposal):
            workspace.masks.review(image.id, version, "accepted", "the Segment page")
            pair_readings(workspace, image.id)
