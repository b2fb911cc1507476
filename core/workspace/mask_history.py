"""One image's mask versions and reviews, and the rules that say which mask stands."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

type Origin = Literal["reference", "method", "model", "person"]
type Verdict = Literal["accepted", "rejected", "flagged", "chosen", "failed"]
"""`chosen`: a person saved this version to go on from. `failed`: a method gave up."""

# Places in the review queue, on either side of the confidences, which run from 0 to 1.
RANK_FAILED, RANK_UNRATED, RANK_NO_MASK = -1.0, 2.0, 3.0


@dataclass(frozen=True)
class MaskVersion:
    id: int
    image_id: int
    origin: Origin
    author: str
    parent_id: int | None
    confidence: float | None
    details: dict[str, Any]
    created: float
    blind: bool

    @property
    def is_proposal(self) -> bool:
        return self.origin in ("method", "model")


@dataclass(frozen=True)
class Review:
    mask_id: int | None
    verdict: Verdict
    reviewer: str
    comment: str
    created: float


class History:
    """Versions and reviews, both oldest first."""

    def __init__(self, versions: list[MaskVersion], reviews: list[Review]) -> None:
        self.versions = {version.id: version for version in versions}
        self.reviews = reviews
        saves = [
            Review(v.id, "chosen", v.author, "", v.created)
            for v in versions
            if v.origin == "person" and not v.blind
        ]
        decisions = [review for review in reviews if review.verdict != "failed"]
        self.acts = sorted(saves + decisions, key=lambda act: act.created)
        """Everything that people have done here, apart from blind readings."""
        self._accepted: list[MaskVersion] = []
        self._chosen: list[MaskVersion] = []
        self._rejected: set[int] = set()
        for act in self.acts:
            if act.mask_id and act.verdict != "flagged":
                self._replay(act.verdict, self.versions[act.mask_id])

    def _replay(self, verdict: Verdict, version: MaskVersion) -> None:
        if verdict != "rejected":
            self._rejected.discard(version.id)
            self._chosen.append(version)
            self._accepted += [version] * (verdict == "accepted")
            return
        self._rejected.add(version.id)
        self._accepted = [v for v in self._accepted if v is not version]
        # The drafts that led up to a rejected mask go with it.
        step: MaskVersion | None = version
        while step and step not in self._accepted:
            self._chosen = [v for v in self._chosen if v is not step]
            step = self.versions.get(step.parent_id or 0)

    @cached_property
    def _standing(self) -> tuple[MaskVersion | None, str | None]:
        if self._accepted:
            return self._accepted[-1], "accepted"
        versions = self.versions.values()
        if self.reference:
            return self.reference, "reference"
        if self._chosen:
            return self._chosen[-1], "edited" if self._chosen[-1].origin == "person" else "proposal"
        # A rejection does not bring an older proposal back.
        if found := [v for v in versions if v.is_proposal and v.id > max(self._rejected | {0})]:
            return found[-1], "proposal"
        return None, None

    @property
    def current(self) -> MaskVersion | None:
        """The mask that export and training use."""
        return self._standing[0]

    @property
    def source(self) -> str | None:
        return self._standing[1]

    @property
    def working(self) -> MaskVersion | None:
        """Where people left off, which may be a saved edit that nobody has accepted yet."""
        return self._chosen[-1] if self._chosen else self.current

    @property
    def reference(self) -> MaskVersion | None:
        """Unless someone has rejected it."""
        imported = (v for v in reversed(self.versions.values()) if v.origin == "reference")
        return next((v for v in imported if v.id not in self._rejected), None)

    @property
    def personal(self) -> MaskVersion | None:
        """The working mask, if a person made or accepted it."""
        working = self.working
        return working if working and (working.origin == "person" or self._accepted) else None

    def has_rejected(self, author: str) -> bool:
        return any(self.versions[rejected].author == author for rejected in self._rejected)

    @property
    def last_verdict(self) -> Review | None:
        return next((act for act in reversed(self.acts) if act.verdict != "chosen"), None)

    @property
    def state(self) -> str | None:
        verdict = self.last_verdict and self.last_verdict.verdict
        if verdict == "flagged":
            return "flagged"
        if self.current:
            settled = self.source == "accepted" and self.working is self.current
            return "accepted" if settled else "pending"
        return "rejected" if verdict else "failed" if self.reviews else None

    @property
    def queue_rank(self) -> float:
        """From the newest proposal, so that an image keeps its place while it is edited."""
        if proposals := [v for v in self.versions.values() if v.is_proposal]:
            return RANK_UNRATED if proposals[-1].confidence is None else proposals[-1].confidence
        if any(v.origin == "reference" for v in self.versions.values()):
            return RANK_UNRATED
        return RANK_FAILED if any(r.verdict == "failed" for r in self.reviews) else RANK_NO_MASK
