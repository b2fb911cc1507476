"""What a transfer-learning classifier is trained with. Reading it imports no Keras."""

from dataclasses import dataclass
from typing import Any, Literal

from ..errors import UserError
from ..imaging.augmentation import Augmentation

AS_PRETRAINED = "as-pretrained"
"""The backbone's own scaler, beside the papers' five."""

WEIGHT_OPTIMISERS: dict[str, tuple[str, dict[str, Any]]] = {
    "Adam": ("Adam", {}),
    "Nadam": ("Nadam", {}),
    "Adagrad": ("Adagrad", {}),
    "Adadelta": ("Adadelta", {}),
    "Adamax": ("Adamax", {}),
    "RMSprop": ("RMSprop", {}),
    "SGD": ("SGD", {}),
    "Ftrl": ("Ftrl", {}),
    "Nesterov SGD": ("SGD", {"momentum": 0.9, "nesterov": True}),
    "centred RMSprop": ("RMSprop", {"centered": True}),
    "AMSGrad": ("Adam", {"amsgrad": True}),
}
"""The Keras class and its arguments."""

LOSSES = {
    "cross-entropy": "categorical_crossentropy",
    "categorical hinge": "categorical_hinge",
    "KL divergence": "kl_divergence",
    "Poisson": "poisson",
    "squared hinge": "squared_hinge",
    "hinge": "hinge",
}
"""Keras's names. Each is given probabilities."""


def checked_side(side: int) -> int:
    if not 32 <= side <= 448:
        raise UserError(f"The input size must be 32 to 448 pixels, not {side}.")
    return side


@dataclass(frozen=True)
class Setup:
    """What every trial of one search shares."""

    side: int
    features: Literal["last", "standardised", "three depths"] = "last"
    """What the head pools: the last map, that map standardised, or three maps standardised."""
    views: int = 1
    """In how many of its eight orientations a training image is seen."""
    balance: Literal["weights", "copies", "sampling", "none"] = "weights"
    """Small classes get a larger weight in the loss, transformed copies, or more draws."""
    least_steps: int = 1
    """Batches in an epoch, however small the training part."""
    label_smoothing: float = 0
    """Keeps a head that has learnt its training images by heart from claiming certainty."""
    recopy: bool = False
    """Whether augmentation also imitates other cameras, resizing and compression."""
    stochastic_depth: float = 0
    """How often a ConvNeXt's last block is skipped in training. Earlier ones are less often."""
    mixup: float = 0
    """How evenly training images are blended in pairs. At 1 every proportion is as likely."""

    @property
    def stored_side(self) -> int:
        """Of training images. Resizing can be varied only from a larger copy."""
        return round(self.side * 1.3) if self.recopy else self.side


@dataclass(frozen=True)
class Settings:
    """One trial's. A search space names some of these fields, and the rest keep these values."""

    epochs: int = 5
    batch_size: int = 32
    loss: str = "cross-entropy"
    weight_optimiser: str = "Adam"
    learning_rate: float | None = None
    """The peak of a cosine schedule. None keeps Keras's default, constant."""
    constant_rate: bool = False
    weight_decay: float = 0
    learn_ratio: int = 0
    """The percentage of the backbone's layers, from its output end, that train."""
    feature_dropout: float = 0
    hidden_units: int = 1024
    """0 leaves the hidden layer out."""
    dropout: float = 0
    scaler: str = AS_PRETRAINED
    augment: bool = False
    rotation: int = 0
    width_shift: float = 0
    height_shift: float = 0
    shear: float = 0
    zoom: float = 0
    horizontal_flip: bool = False
    vertical_flip: bool = False
    brightness: float = 1
    least_brightness: float = 1
    """Factors are drawn between this and `brightness`."""

    @property
    def augmentation(self) -> Augmentation | None:
        if not self.augment:
            return None
        geometry = self.rotation, self.width_shift, self.height_shift, self.shear, self.zoom
        flips = self.horizontal_flip, self.vertical_flip
        return Augmentation(*geometry, *flips, (self.least_brightness, self.brightness))
