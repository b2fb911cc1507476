"""Every segmenter that can be trained, and how. Reading this table imports no Keras."""

from dataclasses import dataclass, replace

from ..errors import UserError
from ..networks.backbones import backbone_named

TAKE_A_BACKBONE = ("unet", "unet++", "attention-unet", "compact-unet")
CLICKS = "clicks"
"""Not a segmenter: this recipe trains the click corrector."""
SIDES = range(32, 257, 32)


@dataclass(frozen=True)
class Recipe:
    """The defaults are those that the papers' networks share."""

    title: str
    """Stored runs know their recipe by this, or failing that by their family."""
    family: str | None
    """None continues from an existing model, whose shape it keeps."""
    activation: str = "gelu"
    batch_norm: bool = True
    backbone: str | None = None
    side: int = 128
    width: float = 1.0
    epochs: int = 10
    batch: int = 4
    learning_rate: float = 1e-3
    encoder_pace: float = 1.0
    """The share of the learning rate that a pretrained encoder gets."""
    like_validation: bool = False
    """Whether images that resemble the validation part are drawn more often."""
    published: bool = True
    """False adds augmentation, a Jaccard term in the loss, a schedule, and several views."""
    pipeline: str = ""


def _four_configurations(family: str, title: str) -> dict[str, Recipe]:
    return {
        family: Recipe(f"{title}, plain", family, "relu", batch_norm=False),
        f"{family}-gelu": Recipe(f"{title}, GELU and BatchNorm", family),
        f"{family}-vgg19": Recipe(f"{title}, VGG19", family, backbone="vgg19"),
        f"{family}-densenet201": Recipe(f"{title}, DenseNet201", family, backbone="densenet201"),
    }


RECIPES = {
    "fine-tune": Recipe(
        "Fine-tune the U-Net in use", None, batch=8, learning_rate=5e-5, published=False
    ),
    "dino-unet": Recipe(
        "DINOv2 U-Net, as shipped",
        "dino-unet",
        side=160,
        epochs=22,
        batch=16,
        learning_rate=5e-4,
        encoder_pace=0.05,
        like_validation=True,
        published=False,
    ),
    "compact-unet": Recipe(
        "Compact U-Net",
        "compact-unet",
        backbone="convnext-pico",
        side=160,
        epochs=40,
        batch=16,
        learning_rate=8e-4,
        encoder_pace=0.125,
        like_validation=True,
        published=False,
    ),
    **_four_configurations("unet", "U-Net"),
    **_four_configurations("unet++", "U-Net++"),
    **_four_configurations("attention-unet", "Attention U-Net"),
    "vnet": Recipe("V-Net", "vnet"),
    "swin-unet": Recipe("Swin U-Net", "swin-unet"),
    "denseunet": Recipe("DenseUNet", "denseunet", "relu", side=224, epochs=50, batch=8),
    "hmb-mas-unet": Recipe("The HMB-MAS paper's U-Net", "unet", backbone="vgg19", side=256),
    CLICKS: Recipe(
        "Click corrector", None, epochs=14, batch=16, learning_rate=3e-4, published=False
    ),
}


def for_a_transformer(fine_tune: Recipe) -> Recipe:
    """At the usual rate, a few masks would spoil its encoder."""
    return replace(fine_tune, learning_rate=2e-4, encoder_pace=0.05)


def recipe_for(
    name: str,
    backbone: str | None = None,
    epochs: int | None = None,
    width: float | None = None,
    side: int | None = None,
    pipeline: str | None = None,
) -> Recipe:
    """The named recipe, with whichever of its settings are given replaced."""
    if name not in RECIPES:
        raise UserError(f"No recipe is named {name!r}. There are: {', '.join(RECIPES)}.")
    recipe = RECIPES[name]
    if recipe.family is None and (backbone or width or side):
        raise UserError("Fine-tuning keeps the model's backbone, width and size.")
    if pipeline and name == CLICKS:
        raise UserError("The click corrector takes no preprocessing.")
    if backbone:
        backbone_named(backbone)
        if recipe.family not in TAKE_A_BACKBONE:
            raise UserError(f"{recipe.title} has its own encoder and takes no backbone.")
    if side is not None and side not in SIDES:
        raise UserError(f"The size must be a multiple of 32 up to 256, not {side}.")
    if width is not None and not 0 < width <= 2:
        raise UserError(f"The width must be above 0 and at most 2, not {width}.")
    changes = {"backbone": backbone, "epochs": epochs, "width": width, "side": side}
    changes["pipeline"] = pipeline
    return replace(recipe, **{key: value for key, value in changes.items() if value})  # type: ignore[arg-type]
