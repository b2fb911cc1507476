"""What a transfer-learning classifier is trained with. Reading it imports no Keras."""

from dataclasses import dataclass
from typing import Any

from ..imaging.augmentation import Augmentation

IMAGENET = "imagenet"
"""The scaler that the backbones were pretrained with, beside the papers' five."""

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


@dataclass(frozen=True)
class Setup:
    """What every trial of one search shares."""

    side: int
    multiscale: bool = False
    """Whether the head reads the backbone at three depths, standardised, or only its last map."""
    views: int = 1
    """In how many of its eight orientations a training image is seen."""
    balance_by_copies: bool = False
    """Whether small classes get transformed copies, and not a larger weight in the loss."""
    least_steps: int = 1
    """Batches in an epoch, however small the training part."""
    label_smoothing: float = 0
    """Keeps a head that has learnt its training images by heart from claiming certainty."""


@dataclass(frozen=True)
class Settings:
    """One trial's. A search space names some of these fields, and the rest keep these values."""

    epochs: int = 5
    batch_size: int = 128
    weight_optimiser: str = "Adam"
    learning_rate: float | None = None
    """The peak of a cosine schedule. None keeps Keras's constant default."""
    weight_decay: float | None = None
    learn_ratio: int = 0
    """The percentage of the backbone's layers, from its output end, that train."""
    feature_dropout: float = 0
    hidden_units: int = 1024
    dropout: float = 0
    scaler: str = IMAGENET
    augment: bool = False
    rotation: int = 0
    width_shift: float = 0
    height_shift: float = 0
    shear: float = 0
    zoom: float = 0
    horizontal_flip: bool = False
    vertical_flip: bool = False
    brightness: float = 1

    @property
    def augmentation(self) -> Augmentation | None:
        if not self.augment:
            return None
        geometry = self.rotation, self.width_shift, self.height_shift, self.shear, self.zoom
        flips = self.horizontal_flip, self.vertical_flip
        return Augmentation(*geometry, *flips, (1, self.brightness))
