"""`kill -9` at seeded random moments loses nothing that was reported as saved."""

import os
import signal
import sqlite3
import subprocess
import sys
import time

import numpy as np
import pytest

from core.paths import ROOT
from core.workflows.models import load_segmenter
from tests.datasets.files import mask, photo, write
from tests.runs.watching import eventually, workers

REVIEWER = """
import itertools, sys, numpy as np
from core.imaging.run_lengths import RunLengths
from core.workflows.review import Submission, submit
from core.workspace import Workspace
workspace = Workspace(sys.argv[1])
image = workspace.images.of(1)[0]
for area in itertools.count(1):
    mask = (np.arange(image.width * image.height) < area).reshape(image.size[::-1])
    seen = len(workspace.masks.history(image.id).acts)
    submission = Submission(RunLengths.encode(mask), "Ann", "accepted", seen=seen)
    print(submit(workspace, image, submission).mask_id, area, flush=True)
"""


def pauses(count, longest):
    return np.random.default_rng(0).uniform(0, longest, count)


def assert_sound(workspace):
    connection = sqlite3.connect(workspace.folder / "lesionlab.sqlite3")
    assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert not connection.execute("PRAGMA foreign_key_check").fetchall()


def test_during_saves(workspace, add_synthetic):
    add_synthetic(1, masks=False)
    for pause in pauses(3, 0.2):
        command = [sys.executable, "-c", REVIEWER, workspace.folder]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as reviewer:
            lines = [reviewer.stdout.readline()]
            time.sleep(pause)
            reviewer.kill()
            lines += [line for line in reviewer.stdout if line.endswith("\n")]
        assert_sound(workspace)
        for mask_id, area in (map(int, line.split()) for line in lines):
            assert workspace.masks.runs(mask_id).area == area
        image = workspace.images.get(1)
        assert (image.review, image.mask_id) == ("accepted", workspace.masks.versions(1)[-1].id)


def test_during_an_import(workspace, lesionlab, tmp_path):
    files = {f"c{n % 2}/{n}.jpg": photo(n % 20) + bytes(n) for n in range(900)}
    masks = {f"c{n % 2}/{n}_mask.png": mask(n % 20) for n in range(900)}
    folder, done = write(tmp_path / "in", files | masks), 0
    for pause in pauses(3, 0.4):
        process = lesionlab.start("import", folder, "--name", "set")
        process.stderr.readline()
        eventually(workspace.datasets.all)
        time.sleep(pause)
        process.kill()
        process.communicate()
        assert_sound(workspace)
        partial = workspace.gallery.summary(1)
        assert partial.images == partial.masks == sum(partial.classes.values()) >= done
        done = partial.images
    result = lesionlab("import", folder, "--name", "set")
    assert (result["images"], result["masks"], result["added"]) == (900, 900, 900 - done)
    assert (result["classes"], result["duplicate_groups"]) == ({"c0": 450, "c1": 450}, 20)
    assert {workspace.images.original(i) for i in workspace.images.of(1)} == {*files.values()}


@pytest.mark.full
def test_during_training(workspace, lesionlab, add_synthetic):
    add_synthetic(10)
    options = "--recipe", "unet", "--width", 0.125, "--size", 32, "--epochs", 40
    process, done = lesionlab.start("train", "toy", *options), 0
    for pause in pauses(4, 0.5):
        eventually(lambda done=done: workspace.runs.all() and len(workspace.runs.steps(1)) > done)
        time.sleep(pause)
        (worker,) = workers(workspace)
        os.kill(worker, signal.SIGKILL)
        assert "runs resume 1" in process.communicate()[1]
        assert_sound(workspace)
        done = len(workspace.runs.steps(1))
        assert load_segmenter(workspace, "segmenter-1").model.card["task"] == "segmenter"
        process = lesionlab.start("runs", "resume", 1)
    process.communicate()
    assert workspace.runs.get(1).state == "finished"
    assert [step["epoch"] for step in workspace.runs.steps(1)] == list(range(1, 41))
