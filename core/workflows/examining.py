"""Everything about one image, each part found when it is first wanted."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from ..classification.classifier import Classifier
from ..datasets.classes import ClassTable
from ..evaluation.reports import render
from ..evaluation.tables import chance
from ..imaging.arrays import Array, Image, Mask, Size, fit_within, resize, size_of
from ..imaging.measurements import Measurements, annotated, measure
from ..imaging.overlays import heat_map
from ..imaging.synthetic import synthetic_lesion
from ..memory import pixel_cache
from ..segmentation.unet import Prediction, Segmenter
from ..workspace import Workspace
from ..workspace.images import ImageRecord
from .classifying import UNFAMILIAR
from .explaining import METHODS, heat_for, methods_for, share_inside
from .models import in_use, load_classifier, load_segmenter, model_title

SHOWN_SIDE = 720
MEANINGS = {
    "Shape asymmetry": "The share of the area with no match when folded on each yellow axis.",
    "Colour asymmetry": "The mean colour difference (ΔE) between the folded halves.",
    "Border irregularity": "Perimeter² over 4π × area. A circle has 1.",
    "Colours": "Of six, those that cover 5% or more. Each has a dot on the image.",
    "Diameter": "The longest distance across it: the white line.",
    "Area": "Inside the outline.",
}


@dataclass(frozen=True, eq=False)
class Outlined:
    pixels: Image
    mask: Mask
    prediction: Prediction | None
    """None where the mask is one that a person edited or accepted."""
    measurements: Measurements | None
    picture: Image


@dataclass(frozen=True, eq=False)
class Classified:
    probabilities: Array
    unfamiliar: bool

    @classmethod
    def of(cls, classifier: Classifier, pixels: Image, synthetic: bool) -> Self:
        """A synthetic sample is known to be no lesion, and is there to show the panels."""
        verdicts = classifier([pixels])
        return cls(verdicts.if_familiar[0], bool(verdicts.unfamiliar[0]) and not synthetic)

    def ranking(self, titles: Iterable[str]) -> list[tuple[str, float]]:
        """Each class's title and probability, likeliest first."""
        return sorted(zip(titles, self.probabilities.tolist(), strict=True), key=lambda p: -p[1])


def _shown_size(image: ImageRecord) -> Size:
    return fit_within((image.width * SHOWN_SIDE, image.height * SHOWN_SIDE), SHOWN_SIDE)


@pixel_cache(24)
def _outlined(workspace: Workspace, image_id: int, mask_id: int | None, by: Segmenter) -> Outlined:
    image = workspace.images.get(image_id)
    pixels, size = workspace.images.pixels(image), _shown_size(image)
    prediction = None if mask_id else by(pixels)

    def mask_at(size: Size) -> Mask:
        return prediction.mask(size) if prediction else workspace.masks.pixels(mask_id or 0, size)

    mask = mask_at(size_of(pixels))
    found = measure(pixels, mask)
    return Outlined(pixels, mask, prediction, found, annotated(pixels, mask_at(size), found, size))


@pixel_cache(24)
def _classified(outlined: Outlined, classifier: Classifier, synthetic: bool) -> Classified:
    return Classified.of(classifier, outlined.pixels, synthetic)


@pixel_cache(24)
def _heat(outlined: Outlined, classifier: Classifier, target: int) -> tuple[Image, float] | None:
    if (heat := heat_for(classifier, outlined.pixels, target)) is None:
        return None
    picture = heat_map(resize(outlined.pixels, size_of(outlined.picture)), heat, 0.45)
    return picture, share_inside(heat, outlined.mask)


def warm_up(workspace: Workspace) -> None:
    """Runs the models once, so that a user's first image does not wait for them."""
    pixels = synthetic_lesion(0, (256, 192)).image
    load_segmenter(workspace)(pixels)
    load_classifier(workspace)([pixels])
    heat_for(load_classifier(workspace), pixels, 0)


class Examination:
    def __init__(self, workspace: Workspace, image: ImageRecord) -> None:
        self._workspace, self.image = workspace, image
        self._synthetic = workspace.datasets.get(image.dataset_id).synthetic
        personal = version.id if (version := workspace.masks.history(image.id).personal) else None
        self.outlined = _outlined(workspace, image.id, personal, load_segmenter(workspace))
        self.classifier_title = model_title(in_use(workspace, "classifier"))

    @property
    def classified(self) -> Classified:
        return _classified(self.outlined, load_classifier(self._workspace), self._synthetic)

    def ranking(self) -> list[tuple[str, float]]:
        classes = load_classifier(self._workspace).classes
        return self.classified.ranking(map(ClassTable(self._workspace).title, classes))

    def heat(self) -> tuple[Image, str]:
        """A picture and its caption, which says so if there is no map to show."""
        classifier, title = load_classifier(self._workspace), self.ranking()[0][0]
        if self.classified.unfamiliar:
            return self.outlined.pixels, "No heat map, since there is no class to explain."
        found = _heat(self.outlined, classifier, int(self.classified.probabilities.argmax()))
        if found is None:
            return self.outlined.pixels, f"No heat map: no region speaks for {title}."
        method = METHODS[methods_for(classifier)[0]]
        return found[0], f"{method} for {title}: {found[1]:.0%} of the heat is on the lesion."

    def measurement_texts(self, width_mm: float | None) -> dict[str, str]:
        """Keyed as `MEANINGS`. In mm only if the image's width is given in them."""
        if (found := self.outlined.measurements) is None:
            return {}
        scale, unit, digits = (width_mm, "mm", 1) if width_mm else (self.image.width, "px", 0)
        texts = [
            "{:.0%}, {:.0%}".format(*found.shape_asymmetry),
            "{:.1f}, {:.1f}".format(*found.colour_asymmetry),
            f"{found.border_irregularity:.2f}",
            f"{len(found.colours)}: {', '.join(found.colours)}".removesuffix(": "),
            f"{found.diameter * scale:,.{digits}f} {unit}",
            f"{found.area * scale**2:,.{digits}f} {unit}²",
        ]
        return dict(zip(MEANINGS, texts, strict=True))

    @property
    def measurement_note(self) -> str:
        if (found := self.outlined.measurements) is None:
            return "There is no lesion to measure."
        cut = " The lesion reaches the frame, so part of it may be missing." * found.cut_off
        return f"These are measurements, not a score.{cut}"

    def report(self, width_mm: float | None) -> bytes:
        """One printable page of HTML."""
        heat, caption = self.heat()
        unfamiliar, texts = self.classified.unfamiliar, self.measurement_texts(width_mm)
        source = "the U-Net's" if self.outlined.prediction else "as a person left it"
        legend = f"The outline, {source}, with the principal axes, the diameter and the colours."
        ranking = [] if unfamiliar else self.ranking()[:10]
        return render(
            "image",
            title=self.image.file_name + " (synthetic)" * self._synthetic,
            pictures={legend: self.outlined.picture, caption: heat},
            probabilities=[{"Class": title, "Probability": chance(p)} for title, p in ranking],
            verdict_note=UNFAMILIAR if unfamiliar else f"From: {self.classifier_title}.",
            measurements=[{"Sign": name, "Value": text} for name, text in texts.items()],
            measurement_note=" ".join([self.measurement_note, *_definitions(texts)]),
        )


def _definitions(texts: dict[str, str]) -> list[str]:
    return [f"{name}: {MEANINGS[name][0].lower()}{MEANINGS[name][1:]}" for name in texts]
