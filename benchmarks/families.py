"""The six published families of segmenter, trained on ISIC 2017 at one small, equal budget."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from core.networks.model_file import ModelFile
from core.segmentation.recipes import RECIPES
from core.workspace import Workspace

from .common import DATA, print_table

FAMILIES = ["unet-gelu", "unet++-gelu", "attention-unet-gelu", "vnet", "swin-unet", "denseunet"]
BUDGET = ["--epochs", "4", "--width", "0.25", "--size", "64"]


def lesionlab(*arguments: object) -> dict:
    command = [sys.executable, "-m", "core.cli", *map(str, arguments), "--json"]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))


def row(recipe: str, folder: str) -> list[object]:
    test = lesionlab("train", "isic2017", "--recipe", recipe, *BUDGET, "--workspace", folder)[
        "test"
    ]
    weights = ModelFile.read(Workspace(Path(folder)).models.all()[0].path).weights
    count = sum(value.size for values in weights.values() for value in values)
    interval = "{:.3f}–{:.3f}".format(*test["jaccard_interval"])
    print(recipe, test["jaccard"], file=sys.stderr)
    return [
        RECIPES[recipe].title,
        f"{count / 1e6:.2f} M",
        test["n"],
        test["jaccard"],
        interval,
        test["dice"],
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        lesionlab("import", DATA / "isic2017", "--name", "isic2017", "--workspace", folder)
        rows = [row(recipe, folder) for recipe in FAMILIES]
    print_table(["Network", "Parameters", "n", "Jaccard", "95% interval", "Dice"], rows)
