import sqlite3
from contextlib import closing

import pytest

from core.errors import UserError
from core.workspace import Workspace


def test_a_newer_format_is_refused_untouched(workspace):
    with closing(sqlite3.connect(workspace.folder / "lesionlab.sqlite3")) as database:
        database.execute("PRAGMA user_version = 99")
        with pytest.raises(UserError, match="format 99"):
            Workspace(workspace.folder)
        assert database.execute("PRAGMA user_version").fetchone() == (99,)


def test_a_file_is_no_workspace(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="Cannot open the workspace"):
        Workspace(tmp_path / "file")


def test_a_failed_transaction_leaves_nothing(workspace):
    with pytest.raises(ZeroDivisionError), workspace.transaction():
        workspace.datasets.ensure("half made")
        raise ZeroDivisionError
    assert workspace.datasets.all() == []


def test_a_double_click_queues_one_run(workspace):
    job = "propose", "title", workspace.datasets.ensure("a").id, {"rules": (1, 2)}
    first = workspace.runs.submit(*job)
    assert workspace.runs.submit(*job).id == first.id
    workspace.runs.cancel(first.id)
    assert workspace.runs.submit(*job).id != first.id


def test_a_run_keeps_only_its_latest_model(workspace):
    run = workspace.runs.submit("segmenter", "title", workspace.datasets.ensure("a").id, {})
    workspace.models.save(run.id, "segmenter", b"first")
    first = workspace.models.all()[0].path
    workspace.models.save(run.id, "segmenter", b"second")
    assert [model.path.read_bytes() for model in workspace.models.all()] == [b"second"]
    assert not first.exists()
