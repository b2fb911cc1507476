"""The workspace's named collections of images."""

from dataclasses import dataclass

from ..errors import UserError
from .database import Database
from .files import Files, free_unused


@dataclass(frozen=True)
class Dataset:
    id: int
    name: str
    synthetic: bool

    @property
    def title(self) -> str:
        """The name to show, which never hides that images are synthetic."""
        unsaid = self.synthetic and "synthetic" not in self.name.lower()
        return f"{self.name} (synthetic)" if unsaid else self.name


def valid_name(name: str, kind: str = "dataset") -> str:
    tidy = " ".join(name.split())
    if not tidy or len(tidy) > 100 or not tidy.isprintable():
        raise UserError(f"A {kind} needs a name of 1 to 100 printable characters.")
    return tidy


class Datasets:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def all(self) -> list[Dataset]:
        rows = self._database.execute("SELECT id, name, synthetic FROM datasets ORDER BY id")
        return [Dataset(row["id"], row["name"], bool(row["synthetic"])) for row in rows]

    def named(self, name: str) -> Dataset:
        known = {dataset.name: dataset for dataset in self.all()}
        if name not in known:
            hint = f"There are: {', '.join(known)}." if known else "Import one first."
            raise UserError(f"No dataset is named {name!r}. {hint}")
        return known[name]

    def get(self, dataset_id: int | None) -> Dataset:
        for dataset in self.all():
            if dataset.id == dataset_id:
                return dataset
        raise UserError("That dataset has been deleted.")

    def ensure(self, name: str, synthetic: bool = False) -> Dataset:
        """The dataset of this name, made if there is none."""
        self._database.execute(
            "INSERT OR IGNORE INTO datasets (name, synthetic) VALUES (?, ?)", (name, synthetic)
        )
        return self.named(name)

    def rename(self, dataset_id: int, name: str) -> None:
        name = valid_name(name)
        with self._database.transaction():
            if any(other.name == name and other.id != dataset_id for other in self.all()):
                raise UserError(f"There is already a dataset named {name!r}.")
            sql = "UPDATE datasets SET name = ? WHERE id = ?"
            self._database.execute(sql, (name, self.get(dataset_id).id))

    def delete(self, dataset_id: int) -> None:
        """With its images, masks and reviews. Models trained on it stay."""
        with self._database.transaction():
            sql = "SELECT id FROM runs WHERE state IN ('queued', 'running') AND dataset_id = ?"
            if busy := self._database.execute(sql, (dataset_id,)).fetchone():
                raise UserError(
                    f"Run {busy[0]} is using this dataset. Let it finish, or cancel it."
                )
            sql = "SELECT file, preview FROM images WHERE dataset_id = ?"
            digests = {file for row in self._database.execute(sql, (dataset_id,)) for file in row}
            self._database.execute("DELETE FROM datasets WHERE id = ?", (dataset_id,))
        free_unused(self._database, self._files, digests)
