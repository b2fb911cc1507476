"""The default search on 1,000 images. With --record, renews the search that ships as a record."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from core.evaluation.tables import with_interval
from core.workflows import recorded
from core.workspace import Workspace

from . import samples

NAME = "Malignant vs. Benign"


def main(folder: Path) -> None:
    workspace, data = folder / "workspace", samples.benign_malignant(folder / "data", 1000)
    samples.lesionlab(workspace, "import", data, "--name", NAME)
    start = time.monotonic()
    test = samples.lesionlab(workspace, "search", NAME)["test"]
    score = with_interval(test, "balanced_accuracy")
    print(f"{time.monotonic() - start:.0f} s; balanced accuracy {score} on {test['n']} images")
    if "--record" in sys.argv:
        run = samples.lesionlab(workspace, "search", NAME, "--optimizer", "hho")["run"]
        recorded.PATH.write_bytes(recorded.record(Workspace(workspace), run))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
