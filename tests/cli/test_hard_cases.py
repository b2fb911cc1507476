"""Awkward datasets and hostile disks each get one clear line, and lose nothing."""

import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
from types import SimpleNamespace

import pytest

from core.cli import main
from core.errors import READ_ONLY, UserError
from core.paths import ROOT
from core.workflows import proposing
from core.workspace import Workspace
from tests.awkward import add_awkward

REFUSALS = {
    "search 'one image'": "only one class, nevus",
    "search 'one class'": "only one class, nevus",
    "search 'a class of two'": "needs 3 in the training part, and melanoma has 1",
    "search 'no labels'": "has no labels",
    "train 'no labels' --recipe transfer": "has no labels",
    "train 'one class' --recipe fine-tune": "accepted or imported mask",
    "train 'one image' --recipe clicks": "accepted or imported mask",
    "evaluate classifier 'no labels'": "no labels to score against",
    "evaluate unet 'one image'": "no imported or edited masks",
    "helps 'one class' --pipeline median --measure unet": "with an imported or edited mask",
    "helps 'no labels' --pipeline median --measure classifier": "with a label",
    "propose emptied": "has no images",
    "export emptied --out nowhere": "has no images",
}


@pytest.fixture
def run(workspace, monkeypatch, capsys):
    """In this process, for speed. Gives the error's line, or else what was printed."""

    def run(line):
        arguments = [*shlex.split(line), "--workspace", str(workspace.folder)]
        monkeypatch.setattr(sys, "argv", ["lesionlab", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code or capsys.readouterr().out

    return run


def test_work_that_a_dataset_cannot_support_is_refused_before_it_is_queued(workspace, run):
    add_awkward(workspace)
    for line, cause in REFUSALS.items():
        assert (error := run(line)).startswith("Error: ") and cause in error, line
    assert not workspace.runs.all()


def test_one_image_gets_the_scores_that_it_can_support(workspace, run):
    add_awkward(workspace)
    scores = run("evaluate classifier 'one image'")
    assert "n: 1\n" in scores and "sensitivity: undefined" in scores and "nan" not in scores.split()
    assert "n: 1\n" in run("helps 'one image' --pipeline median --measure classifier")


def test_a_dataset_stays_while_a_run_uses_it(workspace, run, add_synthetic):
    queued = proposing.launch(workspace, add_synthetic(2), "hmb-mas")
    assert "Run 1 is using this dataset" in run("datasets delete toy --yes")
    assert workspace.images.count(queued.dataset_id) == 2
    run("runs cancel 1")
    assert run("datasets delete toy --yes") == "datasets: none\n"
    assert "That dataset has been deleted" in run("runs resume 1")


def test_a_newer_or_damaged_workspace_is_left_as_it_is(workspace, run, add_synthetic):
    add_synthetic(2)
    database = workspace.folder / "lesionlab.sqlite3"
    connection = sqlite3.connect(database)
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    whole = database.read_bytes()
    database.write_bytes(damaged := whole[:4096] + b"\xff" * (len(whole) - 4096))
    assert "malformed" in run("datasets") and database.read_bytes() == damaged
    database.write_bytes(whole)
    connection.execute("PRAGMA user_version = 99")
    assert "Upgrade LesionLab" in run("datasets")


def test_a_disk_too_full_to_open_the_workspace_is_named(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise sqlite3.OperationalError("disk I/O error")  # what SQLite says then

    monkeypatch.setattr(sqlite3, "connect", refuse)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(UserError, match="The disk is full"):
        Workspace(tmp_path)


def test_a_read_only_workspace_is_named_and_unharmed(workspace, lesionlab, add_synthetic):
    add_synthetic(2)
    paths = [workspace.folder, *workspace.folder.rglob("*")]
    modes = {path: path.stat().st_mode for path in paths}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    # Root would write regardless.
    ordinary = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    command = [*ordinary, sys.executable, "-m", "core.cli", "relabel", "toy", "--to", "other"]
    command += ["--image", "0.jpg", "--workspace", workspace.folder]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    for path, mode in modes.items():
        path.chmod(mode)
    assert (done.returncode, done.stderr) == (1, f"Error: {READ_ONLY}\n")
    (kept,) = lesionlab("datasets")["datasets"]
    assert kept["images"] == kept["masks"] == 2 and "other" not in kept["classes"]
