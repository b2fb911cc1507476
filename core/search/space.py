"""A search space, and the one mapping from the unit box to its settings."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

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


@dataclass(frozen=True)
class Space:
    dimensions: Mapping[str, Dimension]
    needs: Mapping[str, str] = field(default_factory=dict)
    """A dimension, and the yes-or-no dimension without which it has no effect."""

    def at(self, point: Any) -> dict[str, Any]:
        pairs = zip(self.dimensions.items(), point, strict=True)
        return {name: decode(dimension, float(unit)) for (name, dimension), unit in pairs}

    def effective(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Only what changes the training, so that equal trainings compare equal.

        Two significant digits keep a swarm's tiny last moves from costing a training each.
        """
        return {
            name: float(f"{value:.2g}") if isinstance(value, float) else value
            for name, value in settings.items()
            if name not in self.needs or settings[self.needs[name]]
        }
