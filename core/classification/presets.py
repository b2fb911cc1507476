"""Every setting that a search can vary, and the spaces on offer."""

from collections.abc import Mapping
from dataclasses import dataclass

from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ..errors import UserError
from ..imaging.scalers import SCALERS
from ..search.space import Dimension, Space
from .settings import AS_PRETRAINED, LOSSES, WEIGHT_OPTIMISERS, Setup

OBJECTIVES = {
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
}

_YES_NO = CategoricalDistribution([True, False])
_SHARE = FloatDistribution(0, 0.5, step=0.01)
_AUGMENTATION: dict[str, Dimension] = {
    "rotation": IntDistribution(0, 180),
    "width_shift": _SHARE,
    "height_shift": _SHARE,
    "shear": _SHARE,
    "zoom": _SHARE,
    "horizontal_flip": _YES_NO,
    "vertical_flip": _YES_NO,
    "brightness": FloatDistribution(0.5, 2, step=0.1),
}
DIMENSIONS: dict[str, Dimension] = {
    "epochs": IntDistribution(1, 200),
    "batch_size": IntDistribution(4, 256, step=4),
    "loss": CategoricalDistribution(list(LOSSES)),
    "weight_optimiser": CategoricalDistribution(list(WEIGHT_OPTIMISERS)),
    "learning_rate": FloatDistribution(1e-6, 1, log=True),
    "weight_decay": FloatDistribution(1e-4, 10, log=True),
    "learn_ratio": IntDistribution(0, 100),
    "feature_dropout": FloatDistribution(0, 0.9, step=0.05),
    "hidden_units": IntDistribution(0, 2048, step=32),
    "dropout": FloatDistribution(0, 0.9, step=0.01),
    "scaler": CategoricalDistribution([*SCALERS, AS_PRETRAINED]),
    "augment": _YES_NO,
    **_AUGMENTATION,
}
"""Fields of `Settings`, each at its widest."""


@dataclass(frozen=True)
class Preset:
    title: str
    summary: str
    trials: int
    """The budget, unless the user gives one."""
    optimiser: str
    setup: Setup
    ranges: Mapping[str, str]
    """As `Space.of` reads them, in the order of an optimiser's coordinates."""
    prune: bool = True

    def space(self, changes: Mapping[str, str]) -> Space:
        needs = dict.fromkeys(_AUGMENTATION, "augment")
        space = Space.of(DIMENSIONS, {**self.ranges, **changes}, needs)
        augments = "augment" in space.dimensions or space.fixed.get("augment")
        if not augments and (idle := needs.keys() & changes.keys()):
            raise UserError(f"{min(idle)} has no effect unless augment is yes.")
        return space


_PUBLISHED = {
    "loss": ",".join(LOSSES),
    "batch_size": "4..48",
    "dropout": "0..0.6",
    "learn_ratio": "1..100",
    "weight_optimiser": ",".join(WEIGHT_OPTIMISERS),
    "scaler": ",".join(SCALERS),
    "augment": "yes,no",
    "rotation": "0..45",
    **dict.fromkeys(["width_shift", "height_shift", "shear", "zoom"], "0..0.25"),
    **dict.fromkeys(["horizontal_flip", "vertical_flip"], "yes,no"),
    "brightness": "0.5..2",
    "epochs": "5",
}
_SPARROW_ORDER = (
    *("loss", "dropout", "batch_size", "weight_optimiser", "learn_ratio", "scaler", "augment"),
    *("width_shift", "rotation", "shear", "height_shift", "horizontal_flip", "zoom"),
    *("vertical_flip", "brightness", "epochs"),
)

DEFAULT_PRESET = "quick"
DEFAULT_BACKBONE = "convnext-pico"
PRESETS = {
    "quick": Preset(
        "Quick",
        "Leaves the pretrained network, the backbone, as it is, and tunes only the last layers.",
        12,
        "random",
        Setup(112, "three depths", views=4, least_steps=4, label_smoothing=0.05),
        {
            "learning_rate": "0.001..0.02",
            "weight_decay": "0.01..1",
            "feature_dropout": "0.2..0.6",
            "dropout": "0..0.5",
            "epochs": "10..30",
            "batch_size": "64",
            "hidden_units": "128",
        },
        prune=False,
    ),
    "thorough": Preset(
        "Thorough",
        "Fine-tunes the backbone too, and stops the trials that fall behind.",
        20,
        "tpe",
        Setup(160, "standardised", balance="sampling", least_steps=8),
        {
            "learning_rate": "0.00005..0.001",
            "weight_decay": "0.01..0.5",
            "feature_dropout": "0..0.5",
            "learn_ratio": "50",
            "epochs": "8",
            "batch_size": "32",
            "hidden_units": "0",
            "augment": "yes",
            "rotation": "0..180",
            "zoom": "0..0.25",
            "horizontal_flip": "yes",
            "vertical_flip": "yes",
        },
    ),
    "hho-paper": Preset(
        "Harris hawks paper",
        "Fine-tunes the backbone over the paper's 14 settings.",
        100,
        "hho",
        Setup(100, balance="copies"),
        {name: span for name, span in _PUBLISHED.items() if name != "loss"},
    ),
    "spasa-paper": Preset(
        "Sparrow search paper",
        "Fine-tunes the backbone over the paper's 15 settings, which add the loss.",
        100,
        "spasa",
        Setup(100, balance="copies"),
        {name: _PUBLISHED[name] for name in _SPARROW_ORDER} | {"scaler": ",".join([*SCALERS][:4])},
    ),
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise UserError(f"No search space is named {name!r}. There are: {', '.join(PRESETS)}.")
    return PRESETS[name]
