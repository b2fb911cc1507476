"""What class names mean, so that a model and a dataset that name them differently can meet."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from ..errors import UserError
from ..imaging.arrays import Array
from ..workspace import Workspace

TOPIC = "classes"


@dataclass(frozen=True)
class Meaning:
    title: str
    malignant: bool


BENIGN, MALIGNANT = Meaning("Benign", False), Meaning("Malignant", True)
USUAL = {
    BENIGN: "",
    MALIGNANT: "",
    Meaning("Melanoma", True): "mel, melanoma invasive, melanoma in situ, melanoma nos",
    Meaning("Nevus", False): "nv, nevi, naevus, naevi, melanocytic nevus, melanocytic nevi",
    Meaning("Basal cell carcinoma", True): "bcc",
    Meaning("Actinic keratosis", True): "akiec, ak, actinic keratoses, solar or actinic keratosis",
    Meaning("Benign keratosis", False): "bkl, sk, seborrheic keratosis, solar lentigo, "
    "pigmented benign keratosis, lichenoid keratosis, benign keratosis like lesions",
    Meaning("Dermatofibroma", False): "df",
    Meaning("Vascular lesion", False): "vasc, vascular lesions, hemangioma",
    Meaning("Squamous cell carcinoma", True): "scc, squamous cell carcinoma nos",
}
"""With their other names."""
ISIC_CODES = ["MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC"]
AKIEC_NOTE = "Actinic keratosis (AKIEC) counts as malignant."


def _key(name: str) -> str:
    return re.sub(r"[\s_,-]+", " ", name.casefold()).strip() or name


class UnknownClasses(UserError):
    def __init__(self, names: Sequence[str], known: Sequence[str]) -> None:
        self.names = list(names)
        super().__init__(
            f"The model's classes are {', '.join(known)}, and the class table does not know "
            f"{', '.join(names[:10])}. Say what each means on the Evaluate page, or with: "
            "lesionlab classes NAME --means benign|malignant|ANOTHER-CLASS"
        )


@dataclass(frozen=True)
class Match:
    """The classes in which a model is scored on some labels."""

    classes: list[str]
    numbers: dict[str, int]
    """Of the class of each label."""
    members: Array
    """(the model's classes, these) of 0 and 1: probabilities times this are theirs."""


class ClassTable:
    def __init__(self, workspace: Workspace) -> None:
        self._preferences = workspace.preferences
        self.meanings = {
            _key(name): meaning
            for meaning, others in USUAL.items()
            for name in [meaning.title, *filter(None, others.split(", "))]
        }
        self.meanings |= {key: Meaning(**m) for key, m in self._preferences.of(TOPIC).items()}

    def get(self, name: str) -> Meaning | None:
        return self.meanings.get(_key(name))

    def title(self, name: str) -> str:
        return meaning.title if (meaning := self.get(name)) else name

    def define(self, name: str, meaning: Meaning) -> None:
        self._preferences.set(TOPIC, _key(name), asdict(meaning))
        self.meanings[_key(name)] = meaning

    def define_as(self, name: str, other: str) -> None:
        """As a class of its own that is benign or malignant, or as another name for a class."""
        if (meaning := self.get(other)) is None:
            titles = ", ".join(dict.fromkeys(known.title for known in self.meanings.values()))
            raise UserError(f"No class is named {other!r}. There are: {titles}.")
        own = meaning in (BENIGN, MALIGNANT)
        self.define(name, Meaning(self.title(name), meaning.malignant) if own else meaning)

    def malignant(self, classes: Iterable[str]) -> list[bool] | None:
        """None if any is unknown."""
        meanings = list(map(self.get, classes))
        return None if None in meanings else [bool(m and m.malignant) for m in meanings]

    def match(self, classes: Sequence[str], labels: Iterable[str]) -> Match:
        """In the model's own classes if it has every label, else as benign and malignant."""
        labels = sorted(set(labels))

        def meant(label: str) -> list[str]:
            for same in str, _key, lambda name: _key(self.title(name)):
                if names := [name for name in classes if same(name) == same(label)]:
                    return names
            return []

        found = {label: meant(label) for label in labels}
        if all(found.values()):
            # A label such as `mel` may cover several of the model's classes, which then add up.
            merged = {name: name for name in classes}
            for label, names in found.items():
                merged |= dict.fromkeys(names, self.title(label)) if len(names) > 1 else {}
            kept = list(dict.fromkeys(merged.values()))
            numbers = {label: kept.index(merged[names[0]]) for label, names in found.items()}
            return Match(kept, numbers, np.eye(len(kept))[list(map(kept.index, merged.values()))])
        ours, theirs = self.malignant(classes), self.malignant(labels)
        if ours is None or theirs is None:
            every = dict.fromkeys([*labels, *classes])
            raise UnknownClasses([name for name in every if not self.get(name)], classes)
        numbers = dict(zip(labels, map(int, theirs), strict=True))
        return Match(["benign", "malignant"], numbers, np.eye(2)[np.array(ours, int)])
