"""The review queue: which of a dataset's images come next, found without listing them all."""

from dataclasses import dataclass
from typing import Any

from ..errors import UserError
from .database import Database
from .readings import DISAGREEMENT

_OPEN = "coalesce(review, 'pending') IN ('pending', 'failed')"
_DISPUTED = "id IN (SELECT image_id FROM readings WHERE jaccard < :threshold)"
_UNSETTLED = (
    "id IN (SELECT image_id FROM readings WHERE jaccard < :threshold AND settled_by IS NULL)"
)
_READ = "id IN (SELECT image_id FROM readings WHERE second_reader = :reader)"
_NAMED = (
    "+id IN (SELECT id FROM images "
    "WHERE dataset_id = :dataset_id AND instr(lower(name), lower(:text)))"
)
_READ_ONCE = "mask_source IN ('accepted', 'reference')"


@dataclass(frozen=True)
class Listing:
    """Conditions on an image: it is listed; it is part of the job; its part is done."""

    title: str
    listed: str
    counted: str = "1"
    done: str = f"NOT {_OPEN}"


REVIEW_LISTINGS = {
    "open": Listing("To review", _OPEN),
    "flagged": Listing("Flagged", "review = 'flagged'"),
    "rejected": Listing("Rejected", "review = 'rejected'"),
    "accepted": Listing("Accepted", "review = 'accepted'"),
    "disputed": Listing("Disagreements", _UNSETTLED, _DISPUTED, f"NOT {_UNSETTLED}"),
    "all": Listing("All images", "1"),
}
BLIND_LISTINGS = {
    "open": Listing("With a first reading", f"{_READ_ONCE} AND NOT {_READ}", _READ_ONCE, _READ),
    "unread": Listing("All that I have not read", f"NOT {_READ}", done=_READ),
    "read": Listing("Read by me", _READ, done=_READ),
}


@dataclass(frozen=True)
class QueueFilter:
    dataset_id: int
    show: str = "open"
    label: str | None = None
    split: str | None = None
    text: str | None = None
    reader: str | None = None
    """A second reader, whose queue must give away neither diagnosis nor difficulty."""
    threshold: float = DISAGREEMENT

    @property
    def listing(self) -> Listing:
        listings = BLIND_LISTINGS if self.reader else REVIEW_LISTINGS
        if self.show not in listings:
            raise UserError(f"The queue can show {', '.join(listings)}, not {self.show!r}.")
        return listings[self.show]

    @property
    def scope(self) -> str:
        narrowed = {
            "label = :label": self.label and not self.reader,
            "split = :split": self.split,
            _NAMED: self.text and not self.reader,
        }
        return " AND ".join(["dataset_id = :dataset_id", *filter(narrowed.get, narrowed)])

    @property
    def order(self) -> str:
        # Images come in class by class, so a second reader gets them shuffled.
        return "id * 2654435761 % 4294967296" if self.reader else "queue_rank"


@dataclass(frozen=True)
class QueueProgress:
    listed: int
    total: int
    done: int


class ReviewQueue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def following(
        self, where: QueueFilter, image_id: int | None, limit: int, backwards: bool = False
    ) -> list[int]:
        """The ids after this image, going round at the end; from the head if it is None."""
        direction, beyond = ("DESC", "<") if backwards else ("ASC", ">")
        place = f"(SELECT {where.order}, id FROM images WHERE id = :image)"

        def find(stretch: str, most: int) -> list[int]:
            sql = (
                f"SELECT id FROM images INDEXED BY images_in_queue WHERE {where.scope} "
                f"AND {where.listing.listed} AND {stretch} "
                f"ORDER BY {where.order} {direction}, id {direction} LIMIT :most"
            )
            return [row[0] for row in self._rows(sql, where, image=image_id, most=most)]

        found = find(f"({where.order}, id) {beyond} {place}", limit) if image_id else []
        if len(found) < limit:
            found += [id_ for id_ in find("id IS NOT :image", limit) if id_ not in found]
        return found[:limit]

    def progress(self, where: QueueFilter) -> QueueProgress:
        listing = where.listing
        conditions = listing.listed, listing.counted, f"{listing.counted} AND {listing.done}"
        counts = ", ".join(f"count(*) FILTER (WHERE {condition})" for condition in conditions)
        sql = f"SELECT {counts} FROM images INDEXED BY images_in_queue WHERE {where.scope}"
        return QueueProgress(*self._rows(sql, where)[0])

    def labels(self, dataset_id: int) -> list[str]:
        sql = "SELECT DISTINCT label FROM images WHERE dataset_id = ? AND label IS NOT NULL"
        return sorted(row[0] for row in self._database.execute(sql, (dataset_id,)))

    def _rows(self, sql: str, where: QueueFilter, **values: Any) -> list[Any]:
        return self._database.connection.execute(sql, {**vars(where), **values}).fetchall()
