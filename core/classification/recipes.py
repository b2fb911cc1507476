"""Every classifier that trains by a recipe, with no search. Reading this imports no Keras."""

from dataclasses import dataclass, replace

from ..errors import UserError
from ..imaging.augmentation import BALANCING
from ..imaging.pipeline import PAPER_PIPELINES
from ..networks.backbones import backbone_named
from .settings import Settings, Setup, checked_side


@dataclass(frozen=True)
class ClassifierRecipe:
    title: str
    summary: str
    module: str
    """The one beside this, whose `train(job)` does the work."""
    backbone: str
    setup: Setup
    settings: Settings
    pipeline: str = ""
    goes_on: bool = False
    """From another classifier, in place of ImageNet."""


def _augmented(rotation: int, shift: float, shear: float, zoom: float) -> Settings:
    low, high = BALANCING.brightness
    flipped = Settings(augment=True, horizontal_flip=True, vertical_flip=True, brightness=high)
    geometry = replace(flipped, width_shift=shift, height_shift=shift, shear=shear, zoom=zoom)
    return replace(geometry, rotation=rotation, least_brightness=low, hidden_units=0)


def _fine_tuning(shift: float, zoom: float, epochs: int, ratio: int, rate: float) -> Settings:
    regularised = replace(_augmented(180, shift, 0.1, zoom), weight_decay=0.05, feature_dropout=0.2)
    return replace(regularised, epochs=epochs, learn_ratio=ratio, learning_rate=rate)


_RECOPIED = Setup(160, "standardised", balance="sampling", recopy=True, least_steps=8)
SQUEEZENET, CONTINUED, REGULARISED = "squeezenet", "fine-tune-classifier", "fine-tune-regularised"
CLASSIFIER_RECIPES = {
    CONTINUED: ClassifierRecipe(
        "Fine-tune a classifier",
        "Goes on from what it knows of lesions, and learns this dataset's classes.",
        "transfer",
        "convnext-pico",
        replace(_RECOPIED, side=192),
        _fine_tuning(0.08, 0.25, epochs=4, ratio=66, rate=2.5e-4),
        goes_on=True,
    ),
    REGULARISED: ClassifierRecipe(
        "Fine-tune a classifier, regularised",
        "For one that has learnt its images by heart: blends them, and skips blocks at random.",
        "transfer",
        "convnext-pico",
        replace(_RECOPIED, side=192, features="three depths", stochastic_depth=0.3, mixup=0.4),
        _fine_tuning(0.08, 0.25, epochs=5, ratio=66, rate=3e-4),
        goes_on=True,
    ),
    "transfer": ClassifierRecipe(
        "Transfer from ImageNet",
        "Fine-tunes half of a pretrained network, on images varied as cameras vary them.",
        "transfer",
        "convnext-pico",
        _RECOPIED,
        _fine_tuning(0.06, 0.2, epochs=6, ratio=50, rate=4e-4),
    ),
    "mscdnet": ClassifierRecipe(
        "MSCDNet",
        "Hair removal, SqueezeNet, and dragonflies that choose its channels.",
        "mscdnet",
        SQUEEZENET,
        Setup(224, balance="none"),
        replace(
            _augmented(25, 0.15, 0.15, 0.15),
            epochs=50,
            learn_ratio=100,
            learning_rate=1e-4,
            constant_rate=True,
            feature_dropout=0.5,
        ),
        str(PAPER_PIPELINES["mscdnet"]),
    ),
    "falcon-finch": ClassifierRecipe(
        "Falcon-finch CNN",
        "Denoising, ResNet features and statistics, and a small CNN tuned by a swarm.",
        "falcon_finch",
        "resnet101",
        Setup(224, balance="none"),
        Settings(epochs=100, hidden_units=0),
        str(PAPER_PIPELINES["falcon-finch"]),
    ),
    "dsc-edlmgwo": ClassifierRecipe(
        "DSC-EDLMGWO",
        "CLAHE and Wiener, SE-DenseNet, and an ensemble of three tuned by grey wolves.",
        "dsc_edlmgwo",
        "densenet121",
        Setup(224, balance="none"),
        Settings(
            epochs=50, learn_ratio=100, hidden_units=0, learning_rate=1e-4, constant_rate=True
        ),
        str(PAPER_PIPELINES["dsc-edlmgwo"]),
    ),
}


def classifier_recipe(
    name: str, backbone: str | None = None, epochs: int | None = None, side: int | None = None
) -> ClassifierRecipe:
    """The named recipe, with whichever of its settings are given replaced."""
    recipe = CLASSIFIER_RECIPES[name]
    if backbone and backbone != recipe.backbone:
        backbone_named(backbone)
        if name == "dsc-edlmgwo" and not backbone.startswith("densenet"):
            raise UserError(f"{recipe.title} gates a DenseNet's layers, so it needs a DenseNet.")
    return replace(
        recipe,
        backbone=backbone or recipe.backbone,
        setup=replace(recipe.setup, side=checked_side(side or recipe.setup.side)),
        settings=replace(recipe.settings, epochs=epochs or recipe.settings.epochs),
    )
