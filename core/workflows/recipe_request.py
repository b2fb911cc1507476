"""What a classifier's training by recipe is asked to do, and queueing it."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ..classification.preparation import Preparation
from ..classification.recipes import CONTINUED, REGULARISED, ClassifierRecipe, classifier_recipe
from ..errors import UserError
from ..networks.backbones import BACKBONES
from ..segmentation.recipes import SIDES, recipe_for
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from ..workspace.runs import Run
from . import segmenter_training
from .labelled import labelled_parts
from .models import find_model, in_use, model_tasks, model_title
from .run_words import command_line

NO_MASKS = (
    "No DenseUNet was trained: the dataset has no imported or accepted masks. Propose and accept "
    "some, then train the denseunet recipe."
)
LEAST_FOR_SWEEPS = 60


@dataclass(frozen=True)
class RecipeRequest:
    """Named as the command's options are. None keeps the recipe's own."""

    recipe: str
    backbone: str | None = None
    epochs: int | None = None
    size: int | None = None
    seed: int = 0
    pipeline: str | None = None
    lesion_crop: bool = False
    trials: int | None = None
    sweeps: bool = False
    model: str | None = None
    """The classifier to go on from."""

    def resolved(self) -> tuple[ClassifierRecipe, Preparation]:
        recipe = classifier_recipe(self.recipe, self.backbone, self.epochs, self.size)
        if self.sweeps and self.recipe != "falcon-finch":
            raise UserError("Only the falcon-finch recipe has sweeps.")
        if self.trials and self.recipe != "dsc-edlmgwo":
            raise UserError("Only the dsc-edlmgwo recipe has trials. Others take --epochs.")
        if self.model and not recipe.goes_on:
            raise UserError(f"Only {CONTINUED} and {REGULARISED} go on from a --model.")
        return recipe, Preparation(self.pipeline or recipe.pipeline, self.lesion_crop)

    def command(self, dataset: str) -> str:
        return command_line("train", dataset, asdict(self))


def _with_its_start(workspace: Workspace, request: RecipeRequest) -> RecipeRequest:
    """Names the model, and takes the backbone and any preparation from it."""
    name = request.model or in_use(workspace, "classifier")
    card, title = find_model(workspace, name).card, model_title(name)
    if card.get("backbone") not in BACKBONES or "last_map" not in card:
        raise UserError(f"{title} is not a classifier on a pretrained backbone. Choose another.")
    if request.backbone not in (None, card["backbone"]):
        raise UserError(f"Fine-tuning keeps {title}'s backbone, {card['backbone']}.")
    own = Preparation.of(card)
    return replace(
        request,
        model=name if name in model_tasks(workspace) else str(Path(name).resolve()),
        backbone=card["backbone"],
        pipeline=request.pipeline or own.pipeline,
        lesion_crop=request.lesion_crop or own.lesion_crop,
    )


def launch(workspace: Workspace, dataset: Dataset, request: RecipeRequest) -> list[Run]:
    """The classifier's run; and for MSCDNet its DenseUNet's, if there are masks to learn from."""
    if classifier_recipe(request.recipe).goes_on:
        request = _with_its_start(workspace, request)
    recipe, _ = request.resolved()
    split = labelled_parts(workspace, dataset)
    if request.sweeps and len(split.train + split.val) < LEAST_FOR_SWEEPS:
        raise UserError(f"The sweeps need {LEAST_FOR_SWEEPS} training and validation images.")
    title = f"{recipe.title} on {dataset.title}"
    runs = [workspace.runs.submit("classifier", title, dataset.id, asdict(request))]
    if request.recipe == "mscdnet":
        side = min(SIDES, key=lambda side: abs(side - recipe.setup.side))
        dense = recipe_for("denseunet", epochs=request.epochs, side=side)
        with suppress(UserError):  # it has no masks
            runs.append(segmenter_training.launch(workspace, dataset, dense, seed=request.seed))
    return runs
