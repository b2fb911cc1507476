"""The pages with awkward datasets, and with things changing under them."""

import pytest
from playwright.sync_api import expect

from tests.awkward import add_awkward
from tests.browser.driver import Server
from tests.colour_classifier import add_tinted, colour_classifier

PAGES = "Library", "Preprocess", "Segment", "Correct", "Train", "Evaluate"


def text_of(page, name):
    page.get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    return page.get_by_test_id("stMain").inner_text()


@pytest.mark.full
def test_every_page_copes_with_every_awkward_dataset(page, server, workspace):
    for dataset in add_awkward(workspace):
        page.goto(f"{server.url}/?dataset={dataset.id}")
        expect(page.get_by_role("combobox", name="Dataset")).to_be_visible()
        texts = {name: text_of(page, name) for name in (*PAGES, "Examine")}
        assert dataset.name in texts["Train"] or "Too few images" in texts["Train"]
        assert not [name for name, text in texts.items() if "Something went wrong" in text]
    assert "Traceback" not in server.log.read_text().replace("UserError", "")


def test_two_apps_share_a_workspace_and_outlive_each_others_deletions(page, server, workspace):
    dataset = add_tinted(workspace, 4)
    workspace.models.add("colours", "classifier", colour_classifier().to_bytes())
    page.goto(f"{server.url}/evaluate?model=colours")
    expect(page.get_by_text("Unseen images")).to_be_visible()
    with Server(workspace.folder) as second:
        other = page.context.new_page()
        other.goto(f"{second.url}/segment")
        other.get_by_role("tab", name="Whole dataset").click()
        other.get_by_role("button", name="Propose 4 masks").click()
        expect(other.get_by_text("Finished")).to_be_visible()
        assert [len(workspace.masks.versions(i.id)) for i in workspace.images.of(1)] == [1] * 4

        workspace.models.delete("colours")
        page.get_by_text("Heat maps", exact=True).click()
        expect(page.get_by_text("No model is named 'colours'")).to_be_visible()
        workspace.datasets.delete(dataset.id)
        other.get_by_role("button", name="Propose 4 masks").click()
        expect(other.get_by_text("That dataset has been deleted")).to_be_visible()
    assert "There are no images yet" in text_of(page, "Library")
