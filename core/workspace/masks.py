"""Each image's mask versions and the verdicts on them. Neither is ever changed or removed."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ..errors import UserError
from ..imaging.arrays import Mask, Size
from ..imaging.run_lengths import RunLengths
from .database import Database

Origin: TypeAlias = Literal["reference", "method", "model", "person"]
Verdict: TypeAlias = Literal["accepted", "rejected", "flagged", "failed"]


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


@dataclass(frozen=True)
class Review:
    mask_id: int | None
    verdict: Verdict
    reviewer: str
    comment: str
    created: float


class Masks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        image_id: int,
        mask: Mask | RunLengths,
        origin: Origin,
        author: str,
        *,
        parent_id: int | None = None,
        confidence: float | None = None,
        details: Mapping[str, Any] | None = None,
    ) -> int:
        """Stores a version, at the upright image's full size, and returns its id."""
        runs = mask if isinstance(mask, RunLengths) else RunLengths.encode(mask)
        with self._database.transaction():
            sql = "SELECT width, height FROM images WHERE id = ?"
            size = self._database.execute(sql, (image_id,)).fetchone()
            if size is None:
                raise UserError("That image has been deleted.")
            if tuple(size) != runs.size:
                raise ValueError(f"A mask of {runs.size} does not fit an image of {tuple(size)}")
            mask_id = self._database.insert(
                "masks",
                image_id=image_id,
                origin=origin,
                author=author,
                parent_id=parent_id,
                confidence=confidence,
                details=json.dumps(details or {}),
                created=time.time(),
                pixels=runs.to_bytes(),
            )
            self._settle(image_id)
        return mask_id

    def review(
        self, image_id: int, mask_id: int | None, verdict: Verdict, reviewer: str, comment: str = ""
    ) -> None:
        with self._database.transaction():
            self._database.insert(
                "reviews",
                image_id=image_id,
                mask_id=mask_id,
                verdict=verdict,
                reviewer=reviewer,
                comment=comment,
                created=time.time(),
            )
            self._settle(image_id)

    def runs(self, mask_id: int) -> RunLengths:
        row = self._database.execute("SELECT pixels FROM masks WHERE id = ?", (mask_id,)).fetchone()
        if row is None:
            raise UserError("That mask's image has been deleted.")
        return RunLengths.from_bytes(row[0])

    def pixels(self, mask_id: int, size: Size | None = None) -> Mask:
        return self.runs(mask_id).decode(size)

    def versions(self, image_id: int) -> list[MaskVersion]:
        """Oldest first."""
        sql = (
            "SELECT id, image_id, origin, author, parent_id, confidence, details, created "
            "FROM masks WHERE image_id = ? ORDER BY id"
        )
        return [
            MaskVersion(**{**row, "details": json.loads(row["details"])})
            for row in self._database.execute(sql, (image_id,))
        ]

    def reviews(self, image_id: int) -> list[Review]:
        """Oldest first."""
        sql = (
            "SELECT mask_id, verdict, reviewer, comment, created "
            "FROM reviews WHERE image_id = ? ORDER BY id"
        )
        return [Review(**row) for row in self._database.execute(sql, (image_id,))]

    def _settle(self, image_id: int) -> None:
        """Works out the image's current mask and review state from its history."""
        versions = {version.id: version for version in self.versions(image_id)}
        reviews = self.reviews(image_id)
        verdicts = {review.mask_id: review.verdict for review in reviews}
        standing = [v for v in versions.values() if verdicts.get(v.id) != "rejected"]
        ranked = {
            "accepted": [
                versions[review.mask_id]
                for review in reviews
                if review.mask_id and review.verdict == verdicts[review.mask_id] == "accepted"
            ],
            "reference": [v for v in standing if v.origin == "reference"],
            "edited": [v for v in standing if v.origin == "person"],
            "proposal": standing,
        }
        source, current = next(
            ((s, found[-1]) for s, found in ranked.items() if found), (None,) * 2
        )

        state: str | None
        if reviews and reviews[-1].verdict == "flagged":
            state = "flagged"
        elif current:
            state = "accepted" if source == "accepted" else "pending"
        else:
            state = "rejected" if versions else "failed" if reviews else None
        references = [v.id for v in versions.values() if v.origin == "reference"]
        self._database.execute(
            "UPDATE images SET mask_id = ?, mask_source = ?, reference_id = ?, review = ?, "
            "confidence = ? WHERE id = ?",
            (
                current and current.id,
                source,
                max(references, default=None),
                state,
                current and current.confidence,
                image_id,
            ),
        )
