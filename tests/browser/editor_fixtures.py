"""One server for all the editor's tests, with a dataset of its own for each."""

from functools import cache

import pytest

from core.workspace import Workspace
from tests.browser.driver import Server
from tests.browser.editor import Clinic, EditorPage


@pytest.fixture(scope="session")
def editor_app(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("editor") / "workspace")
    with Server(workspace.folder) as running:
        running.workspace = workspace
        yield running


@pytest.fixture
def clinic(editor_app, request):
    return Clinic(editor_app.workspace, request.node.name)


@pytest.fixture(scope="session")
def browser_of(browser):
    """Each reviewer keeps one browser profile, whose cache makes pages load much sooner."""

    @cache
    def profile(reviewer, **options):
        return browser.new_context(viewport={"width": 1366, "height": 768}, **options)

    return profile


@pytest.fixture
def new_editor(editor_app, browser_of):
    """Each call opens another tab."""
    editors = []

    def new(reviewer="Ann", **options):
        page = browser_of(reviewer, **options).new_page()
        editors.append(EditorPage(page, editor_app.url, reviewer))
        return editors[-1]

    yield new
    for editor in editors:
        editor.page.close()
    assert [error for editor in editors for error in editor.errors] == []


@pytest.fixture
def editor(new_editor):
    return new_editor()
