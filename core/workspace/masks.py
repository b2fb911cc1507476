"""Each image's mask versions and the verdicts on them. Neither is ever changed or removed."""

import json
import time
from collections.abc import Mapping
from typing import Any

from ..errors import UserError
from ..imaging.arrays import Mask, Size
from ..imaging.run_lengths import RunLengths
from .database import Database
from .mask_history import History, MaskVersion, Origin, Review, Verdict
from .queue import ReviewQueue
from .readings import Readings


class Masks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.queue = ReviewQueue(database)
        self.readings = Readings(database)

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
        blind: bool = False,
        painted: RunLengths | None = None,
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
                blind=blind,
                pixels=runs.to_bytes(),
                painted=painted and painted.to_bytes(),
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

    def painted(self, mask_id: int) -> RunLengths | None:
        """The pixels of this version that were set by hand."""
        sql = "SELECT painted FROM masks WHERE id = ? AND painted IS NOT NULL"
        row = self._database.execute(sql, (mask_id,)).fetchone()
        return row and RunLengths.from_bytes(row[0])

    def versions(self, image_id: int) -> list[MaskVersion]:
        """Oldest first."""
        sql = (
            "SELECT id, image_id, origin, author, parent_id, confidence, details, created, blind "
            "FROM masks WHERE image_id = ? ORDER BY id"
        )
        return [
            MaskVersion(**{**row, "details": json.loads(row["details"]), "blind": row["blind"] > 0})
            for row in self._database.execute(sql, (image_id,))
        ]

    def reviews(self, image_id: int) -> list[Review]:
        """Oldest first."""
        sql = (
            "SELECT mask_id, verdict, reviewer, comment, created "
            "FROM reviews WHERE image_id = ? ORDER BY id"
        )
        return [Review(**row) for row in self._database.execute(sql, (image_id,))]

    def history(self, image_id: int) -> History:
        # Reviews first: a version is always stored before any review of it.
        reviews = self.reviews(image_id)
        return History(self.versions(image_id), reviews)

    def _settle(self, image_id: int) -> None:
        """Copies what the history says into the image's row, where filters can use it."""
        history = self.history(image_id)
        self._database.execute(
            "UPDATE images SET mask_id = ?, mask_source = ?, reference_id = ?, review = ?, "
            "confidence = ?, queue_rank = ? WHERE id = ?",
            (
                history.current and history.current.id,
                history.source,
                history.reference and history.reference.id,
                history.state,
                history.current and history.current.confidence,
                history.queue_rank,
                image_id,
            ),
        )
