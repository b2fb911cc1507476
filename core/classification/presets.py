"""The search spaces on offer."""

from dataclasses import dataclass

from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ..errors import UserError
from ..imaging.scalers import SCALERS
from ..search.space import Dimension, Space
from .settings import WEIGHT_OPTIMISERS, Setup


@dataclass(frozen=True)
class Preset:
    title: str
    summary: str
    trials: int
    """The budget, unless the user gives one."""
    setup: Setup
    space: Space
    """Over fields of `Settings`."""


_YES_NO = CategoricalDistribution([True, False])
_SHARE = FloatDistribution(0, 0.25, step=0.01)
_AUGMENTATION: dict[str, Dimension] = {
    "rotation": IntDistribution(0, 45),
    "width_shift": _SHARE,
    "height_shift": _SHARE,
    "shear": _SHARE,
    "zoom": _SHARE,
    "horizontal_flip": _YES_NO,
    "vertical_flip": _YES_NO,
    "brightness": FloatDistribution(0.5, 2, step=0.1),
}

DEFAULT_PRESET = "quick"
PRESETS = {
    "quick": Preset(
        "Quick",
        "Runs the backbone once and searches for the best head on it. Seconds a trial.",
        12,
        Setup(160, multiscale=True, views=4, least_steps=4, label_smoothing=0.05),
        Space(
            {
                "learning_rate": FloatDistribution(1e-3, 2e-2, log=True),
                "weight_decay": FloatDistribution(1e-2, 1, log=True),
                "feature_dropout": FloatDistribution(0.2, 0.6, step=0.05),
                "hidden_units": IntDistribution(64, 256, step=32),
                "dropout": FloatDistribution(0, 0.5, step=0.05),
                "epochs": IntDistribution(20, 40, step=5),
            }
        ),
    ),
    "hho-paper": Preset(
        "Harris hawks paper",
        "Fine-tunes the backbone over the paper's 14 settings. Minutes a trial on a CPU.",
        100,
        Setup(100, balance_by_copies=True),
        Space(
            {
                "batch_size": IntDistribution(4, 48, step=4),
                "dropout": FloatDistribution(0, 0.6, step=0.01),
                "learn_ratio": IntDistribution(1, 100),
                "weight_optimiser": CategoricalDistribution(list(WEIGHT_OPTIMISERS)),
                "scaler": CategoricalDistribution(list(SCALERS)),
                "augment": _YES_NO,
                **_AUGMENTATION,
            },
            needs=dict.fromkeys(_AUGMENTATION, "augment"),
        ),
    ),
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise UserError(f"No search space is named {name!r}. There are: {', '.join(PRESETS)}.")
    return PRESETS[name]
