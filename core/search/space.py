"""A search space, and the one mapping from the unit box to its settings."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ..errors import UserError

Dimension = CategoricalDistribution | FloatDistribution | IntDistribution


def decode(dimension: Dimension, unit: float) -> Any:
    """0 gives the first option and 1 the last; between two options, a half rounds up."""
    if isinstance(dimension, CategoricalDistribution):
        return dimension.choices[math.floor(unit * (len(dimension.choices) - 1) + 0.5)]
    low, high = dimension.low, dimension.high
    value = low * (high / low) ** unit if dimension.log else low + (high - low) * unit
    if dimension.step:
        value = low + math.floor((value - low) / dimension.step + 0.5) * dimension.step
    return min(value, high)


def option_text(option: Any) -> str:
    return ("yes" if option else "no") if isinstance(option, bool) else str(option)


def _chosen(name: str, widest: CategoricalDistribution, text: str) -> Dimension:
    known = {option_text(option).casefold(): option for option in widest.choices}
    wanted = dict.fromkeys(word.strip().casefold() for word in text.split(","))
    if not wanted.keys() <= known.keys():
        options = ", ".join(map(option_text, widest.choices))
        raise UserError(f"{name} cannot be {text!r}. Its options are: {options}.")
    return CategoricalDistribution([known[word] for word in wanted])


def _narrowed(name: str, widest: Dimension, text: str) -> Dimension:
    if isinstance(widest, CategoricalDistribution):
        return _chosen(name, widest, text)
    number: Any = int if isinstance(widest, IntDistribution) else float
    first, dots, last = text.partition("..")
    try:
        low, high = number(first), number(last if dots else first)
        if not widest.low <= low <= high <= widest.high:
            raise ValueError
    except ValueError:
        raise UserError(
            f"{name} cannot be {text!r}. Give {'a whole' if number is int else 'a'} number, or "
            f"LOW..HIGH, within {widest.low:g}..{widest.high:g}."
        ) from None
    if widest.step and abs((steps := (high - low) / widest.step) - round(steps)) > 1e-6:
        raise UserError(f"{name} goes in steps of {widest.step:g}, which do not fit {text}.")
    return type(widest)(low, high, log=widest.log, step=widest.step)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Space:
    dimensions: Mapping[str, Dimension]
    needs: Mapping[str, str] = field(default_factory=dict)
    """A setting, and the yes-or-no setting without which it has no effect."""
    fixed: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, widest: Mapping[str, Dimension], ranges: Mapping[str, str], needs: Mapping[str, str]
    ) -> Self:
        """Each range is one value, `LOW..HIGH`, or options parted by commas."""
        if unknown := ranges.keys() - widest.keys():
            raise UserError(
                f"No setting is named {min(unknown)!r}. There are: {', '.join(widest)}."
            )
        given = {name: _narrowed(name, widest[name], text) for name, text in ranges.items()}
        fixed = {name: decode(one, 0) for name, one in given.items() if one.single()}
        return cls({name: one for name, one in given.items() if name not in fixed}, needs, fixed)

    def at(self, point: Any) -> dict[str, Any]:
        pairs = zip(self.dimensions.items(), point, strict=True)
        return {name: decode(dimension, float(unit)) for (name, dimension), unit in pairs}

    def nearest(self, name: str, value: Any) -> Any:
        """Rounding may have taken a value just outside its range."""
        dimension = self.dimensions[name]
        if isinstance(dimension, CategoricalDistribution):
            return value
        return min(max(value, dimension.low), dimension.high)

    def effective(self, proposal: Mapping[str, Any]) -> dict[str, Any]:
        """With the fixed settings, and only what changes the training, so that equals compare so.

        Two significant digits keep a swarm's tiny last moves from costing a training each.
        """
        rounded = {
            name: self.nearest(name, float(f"{value:.2g}")) if isinstance(value, float) else value
            for name, value in proposal.items()
        }
        settings = rounded | dict(self.fixed)
        return {
            name: value
            for name, value in settings.items()
            if name not in self.needs or settings.get(self.needs[name])
        }
