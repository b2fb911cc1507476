"""The five published systems at a small, equal sample: `python -m benchmarks.systems FOLDER`."""

import sys
from pathlib import Path

from core.evaluation.tables import change, with_interval

from . import samples
from .common import print_table

SEARCH = "--backbone mobilenetv2 --trials 8 --set epochs=3"
SYSTEMS = {
    "HMB-MAS + HHO": f"search --space hho-paper {SEARCH}",
    "SpaSA": f"search --space spasa-paper {SEARCH}",
    "MSCDNet": "train --recipe mscdnet --size 96 --epochs 20",
    "Falcon-finch": "train --recipe falcon-finch --backbone resnet50 --size 128",
    "DSC-EDLMGWO": "train --recipe dsc-edlmgwo --size 96 --epochs 10 --trials 6",
}


def main(folder: Path) -> None:
    workspace = folder / "workspace"
    samples.lesionlab(
        workspace, "import", samples.benign_malignant(folder / "two"), "--name", "two"
    )
    for title, command in SYSTEMS.items():
        result = samples.lesionlab(workspace, *command.split(), "two")
        rows = [[title, with_interval(result["test"], "accuracy"), f"n = {result['test']['n']}"]]
        for rival in result.get("rivals", []):
            rows.append(
                [rival["name"], with_interval(rival, "accuracy"), change(rival, "accuracy")]
            )
        print_table(["System", "Test accuracy", "The system's lead"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
