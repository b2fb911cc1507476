"""A stack of preprocessing operations, and its one written form for URLs, commands and models."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from ..errors import UserError
from .arrays import Image, resize, size_of
from .operations import OPERATIONS

SOURCE_SIDE = 1024
"""A file is read no longer than this before it is brought to the working size."""
WORKING_SIDES = 224, 320, 448
MOST_STEPS = 12


def at_working_size(image: Image, side: int) -> Image:
    """With its own shape, and the area of a square `side` across."""
    width, height = size_of(image)
    scale = side / math.sqrt(width * height)
    return resize(image, (max(1, round(width * scale)), max(1, round(height * scale))))


@dataclass(frozen=True)
class Step:
    operation: str
    values: tuple[tuple[str, float], ...]
    on: bool = True

    @classmethod
    def of(cls, operation: str, on: bool = True, /, **given: float) -> Self:
        """Values snap to their parameter's steps, and those not given take its default."""
        if operation not in OPERATIONS:
            known = ", ".join(OPERATIONS)
            raise UserError(f"No operation is named {operation!r}. There are: {known}.")
        parameters, values = OPERATIONS[operation].parameters, []
        if unknown := given.keys() - parameters.keys():
            raise UserError(f"{operation} has no parameter {min(unknown)!r}.")
        for name, bounds in parameters.items():
            value = given.get(name, bounds.default)
            if not bounds.low <= value <= bounds.high:
                raise UserError(f"{operation}'s {name} must be {bounds.low} to {bounds.high}.")
            steps = round((value - bounds.low) / bounds.step)
            values.append((name, round(bounds.low + steps * bounds.step, 4)))
        return cls(operation, tuple(values), on)

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, rest = text.strip().partition(":")
        pairs = [pair.partition("=") for pair in rest.split(",") if pair]
        try:
            given = {key.strip(): float(value) for key, _, value in pairs}
        except ValueError as error:
            raise UserError(f"Write a step as median:width=5, not {text!r}.") from error
        return cls.of(name.removeprefix("!"), not name.startswith("!"), **given)

    def __str__(self) -> str:
        values = ",".join(f"{name}={value:g}" for name, value in self.values)
        return f"{'!' * (not self.on)}{self.operation}:{values}".rstrip(":")

    @property
    def arguments(self) -> dict[str, object]:
        return OPERATIONS[self.operation].fixed | dict(self.values)

    def __call__(self, image: Image) -> Image:
        return OPERATIONS[self.operation].function(image, **self.arguments)


@dataclass(frozen=True)
class Pipeline:
    steps: tuple[Step, ...] = ()
    side: int = 320

    @classmethod
    def parse(cls, text: str) -> Self:
        """As `str` writes it: `224;clahe:clip_limit=2,tiles=8;!wiener`, where `!` is off."""
        parts = [part for part in text.split(";") if part.strip()]
        sides = {str(side): side for side in WORKING_SIDES}
        side = sides[parts.pop(0)] if parts and parts[0] in sides else cls.side
        if len(parts) > MOST_STEPS:
            raise UserError(f"A pipeline has at most {MOST_STEPS} steps.")
        return cls(tuple(map(Step.parse, parts)), side)

    def __str__(self) -> str:
        return ";".join(map(str, [self.side, *self.steps]))

    @property
    def active(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.on)

    def __call__(self, image: Image) -> Image:
        """With no step on, the image as it came."""
        return self.steps_on(at_working_size(image, self.side)) if self.active else image

    def steps_on(self, image: Image) -> Image:
        for step in self.active:
            image = step(image)
        return image

    def _python_lines(self) -> Iterator[str]:
        yield "import PIL.Image"
        yield "from lesionlab.core.imaging import filters, pipeline, reading\n"
        yield f'image, _ = reading.read_image(open("lesion.jpg", "rb").read(), {SOURCE_SIDE})'
        yield f"image = pipeline.at_working_size(image, {self.side})"
        for step in self.active:
            arguments = "".join(f", {name}={value!r}" for name, value in step.arguments.items())
            function = OPERATIONS[step.operation].function.__name__
            yield f"image = filters.{function}(image{arguments})"
        yield 'PIL.Image.fromarray(image).save("preprocessed.png")'

    def python(self) -> str:
        """A program that turns `lesion.jpg` into the same pixels."""
        return "\n".join(self._python_lines())


PAPER_PIPELINES = {
    "hmb-mas": Pipeline.parse("224;stretch:clip_percent=0;gaussian:sigma=1"),
    "spasa": Pipeline.parse("224;standardise"),
    "mscdnet": Pipeline.parse("224;hair-laplacian;median"),
    "falcon-finch": Pipeline.parse("224;non-local-means:window=21"),
    "dsc-edlmgwo": Pipeline.parse("224;clahe;wiener"),
}
