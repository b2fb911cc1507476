import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.driver import Server, launch_chromium
from tests.conftest import unavailable

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except Error:
            unavailable("No Chromium: install it, or run `playwright install chromium`")
        yield chromium
        chromium.close()


@pytest.fixture
def server(workspace):
    with Server(workspace.folder) as running:
        yield running


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        yield context.new_page()
