"""What a search is asked to do: checking it, queueing it, and foretelling its time."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from ..classification.durations import search_seconds
from ..classification.preparation import Preparation
from ..classification.presets import DEFAULT_BACKBONE, DEFAULT_PRESET, OBJECTIVES, preset_named
from ..classification.settings import Setup, checked_side
from ..errors import UserError
from ..networks.backbones import backbone_named
from ..search.optimisers import optimiser_named
from ..search.space import Space
from ..workspace import Workspace
from ..workspace.datasets import Dataset
from ..workspace.runs import Run
from .labelled import Census, labelled_parts
from .run_words import command_line

MOST_TRIALS = 1000


@dataclass(frozen=True)
class Request:
    """Named as the command's options are."""

    space: str
    optimizer: str
    trials: int
    size: int
    prune: bool
    backbone: str = DEFAULT_BACKBONE
    seed: int = 0
    objective: str = "balanced_accuracy"
    set: dict[str, str] = field(default_factory=dict)
    """Ranges that replace the space's own."""
    pipeline: str = ""
    lesion_crop: bool = False
    ray: str | None = None

    @classmethod
    def of(cls, space: str = DEFAULT_PRESET, **given: Any) -> Self:
        """What is not given, or is None, comes from the preset. Refuses a bad request."""
        preset = preset_named(space)
        own = cls(space, preset.optimiser, preset.trials, preset.setup.side, preset.prune)
        request = replace(own, **{name: one for name, one in given.items() if one is not None})
        if not 1 <= request.trials <= MOST_TRIALS:
            raise UserError(f"A search takes 1 to {MOST_TRIALS} trials, not {request.trials}.")
        if request.objective not in OBJECTIVES:
            raise UserError(f"The objective is one of: {', '.join(OBJECTIVES)}.")
        _ = request.title, request.setup, request.ranges, request.preparation
        return request

    @property
    def title(self) -> str:
        return f"{optimiser_named(self.optimizer).title}, {backbone_named(self.backbone).title}"

    @property
    def setup(self) -> Setup:
        return replace(preset_named(self.space).setup, side=checked_side(self.size))

    @property
    def ranges(self) -> Space:
        return preset_named(self.space).space(self.set)

    @property
    def preparation(self) -> Preparation:
        return Preparation(self.pipeline, self.lesion_crop)

    def command(self, dataset: str) -> str:
        pruning = {"prune": self.prune, "no_prune": not self.prune}
        return command_line("search", dataset, asdict(self) | pruning)

    def seconds(self, census: Census) -> float:
        counts = census.train_by_class
        train = max(counts) * len(counts) if self.setup.balance == "copies" else sum(counts)
        plan = self.backbone, self.setup, self.ranges, self.trials, self.prune
        return search_seconds(*plan, train, census.val + census.test // self.trials)


def launch(workspace: Workspace, dataset: Dataset, request: Request) -> Run:
    labelled_parts(workspace, dataset)  # refuses now, not from the queue
    title = f"{request.title} on {dataset.title}"
    return workspace.runs.submit("search", title, dataset.id, asdict(request))
