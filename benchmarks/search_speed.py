"""LesionLab's search beside three rivals: `python -m benchmarks.search_speed FOLDER`.

Times run from starting Python to the test score, and LesionLab's include importing the images.
FOLDER keeps each finished timing, so a second call goes on where the first stopped.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from core.workflows.labelled import labelled_parts
from core.workspace import Workspace

from . import samples
from .common import print_table

SIDE, TRIALS, EPOCHS, CANDIDATES = 100, 30, 3, 8
QUICK = "--trials", TRIALS, "--set", "batch_size=16"
THOROUGH = "--trials", TRIALS, "--space", "thorough"
FIXED = "--trials", CANDIDATES, "--space", "hho-paper", "--optimizer", "random", "--no-prune"
type Timing = dict[str, Any]


def ours(data: Path, seed: int, options: tuple[object, ...]) -> Timing:
    shutil.rmtree(folder := data.with_suffix(".workspace"), ignore_errors=True)
    shared = "--backbone", "mobilenetv2", "--size", SIDE, "--set", f"epochs={EPOCHS}"
    start = time.time()
    samples.lesionlab(folder, "import", data, "--name", "sample")
    result = samples.lesionlab(folder, "search", "sample", "--seed", seed, *shared, *options)
    seconds, trials = time.time() - start, Workspace(folder).runs.steps(result["run"])
    for trial in trials:
        trial["ended"] -= start
    validation = result["validation"]["balanced_accuracy"]
    return result["test"] | {"seconds": seconds, "validation": validation, "trials": trials}


def rival(data: Path, seed: int, name: str, **more: object) -> Timing:
    workspace = Workspace(data.with_suffix(".workspace"))
    split = labelled_parts(workspace, workspace.datasets.named("sample"))
    parts = {
        part: [(str(data / i.name), split.classes.index(i.label)) for i in getattr(split, part)]
        for part in ("train", "val", "test")
    }
    plan = {"rival": name, "seed": seed, "side": SIDE, "trials": TRIALS, "epochs": EPOCHS, **more}
    plan |= {"classes": len(split.classes), "parts": list(parts), **parts}
    (path := data.with_suffix(".plan")).write_text(json.dumps(plan))
    start = time.time()
    output = subprocess.check_output([sys.executable, "-m", "benchmarks.search_rivals", path])
    result = json.loads(output.splitlines()[-1])
    return result | {"seconds": time.time() - start, "reached": result["reached"] - start}


def row(title: str, pairs: list[tuple[Timing, Timing]], score: str = "accuracy") -> list[object]:
    def each(side: int, key: str, digits: int) -> str:
        return ", ".join(f"{pair[side][key]:.{digits}f}" for pair in pairs)

    gains = (theirs["seconds"] / own["seconds"] for theirs, own in pairs)
    gain = ", ".join(f"{one:.1f}×" if one else "missed" for one in gains)
    scores = [
        f"{mean(p[side][score] for p in pairs):.3f} ({each(side, score, 3)})" for side in (0, 1)
    ]
    return [title, each(0, "seconds", 0), each(1, "seconds", 0), gain, *scores]


def until_its_best(theirs: Timing, own: Timing) -> tuple[Timing, Timing]:
    """Infinite if LesionLab never reaches the rival's best validation score."""
    good = (t for t in own["trials"] if t.get("score", 0) >= theirs["validation"] - 1e-9)
    reached = min((trial["ended"] for trial in good), default=float("inf"))
    return theirs | {"seconds": theirs["reached"]}, own | {"seconds": reached}


def main(folder: Path, seeds: int, confirm: bool) -> None:
    def kept(name: str, measure: Callable[..., Timing], *arguments: Any, **more: Any) -> Timing:
        if not (path := folder / f"{name}.json").exists():
            path.write_text(json.dumps(measure(*arguments, **more)))
        return json.loads(path.read_text())

    two, seven = samples.benign_malignant(folder / "two"), samples.ham10000(folder / "seven")
    papers, competent, fixed = [], [], []
    for seed in range(seeds):
        quick = kept(f"quick-{seed}", ours, two, seed, QUICK)
        papers.append((kept(f"papers-{seed}", rival, two, seed, "papers"), quick))
        competent.append((kept(f"competent-{seed}", rival, two, seed, "competent"), quick))
        own = kept(f"fixed-{seed}", ours, two, seed, FIXED)
        candidates = [trial["settings"] for trial in own["trials"]]
        fixed.append((kept(f"plain-{seed}", rival, two, seed, "plain", candidates=candidates), own))
    header = ["Against", "Its seconds", "Ours", "Gain", "Its test score", "Ours"]
    rows = [
        row("The papers' procedure", papers),
        row("A competent script, to its best", [until_its_best(*pair) for pair in competent]),
        row("A competent script, whole", competent),
        row("The same candidates in plain Keras", fixed),
    ]
    print_table(header, rows)
    if not confirm:
        return
    spaces = {"Quick": QUICK, "Thorough": THOROUGH}
    tried = {name: kept(f"ham-{name}", ours, seven, 0, one) for name, one in spaces.items()}
    theirs = kept("ham-papers", rival, seven, 0, "papers")
    rows = [row(f"HAM10000, {n}", [(theirs, own)], "balanced_accuracy") for n, own in tried.items()]
    print_table(header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--no-ham10000", action="store_true")
    options = parser.parse_args()
    main(options.folder.resolve(), options.seeds, not options.no_ham10000)
