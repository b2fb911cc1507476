import re

from playwright.sync_api import expect

from core.imaging.writing import png_bytes
from tests.colour_classifier import colour_classifier, tinted

SLOW = 180_000


def finished_trials(page):
    caption = page.get_by_text("of 200 trials finished")
    expect(caption).to_be_visible(timeout=SLOW)
    return int(caption.inner_text().split()[0])


def test_a_search_outlives_its_tab_and_cancel_keeps_its_best(
    page, server, workspace, add_synthetic
):
    add_synthetic(30, masks=False)
    page.goto(f"{server.url}/train")
    expect(page.get_by_text(re.compile("Trains on: [CG]PU"))).to_be_visible()
    page.get_by_role("spinbutton", name="Trials").fill("200")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Start search").click()
    before = finished_trials(page)
    expect(page.get_by_text(re.compile(r"Trial \d+ of 200"))).to_be_visible()
    expect(page.get_by_text(f"{before} of 200 trials finished")).to_be_hidden(timeout=SLOW)

    context = page.context
    page.close()
    page = context.new_page()
    page.goto(f"{server.url}/runs")
    assert finished_trials(page) > before
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    assert workspace.runs.get(1).state == "cancelled"
    assert len(workspace.runs.steps(1)) > before

    page.get_by_role("button", name="Evaluate this model").click()
    expect(page.get_by_text("24 excluded")).to_be_visible()
    expect(page.get_by_text("not diagnosis")).to_be_visible()
    page.get_by_text("Heat maps", exact=True).click()
    expect(page.get_by_alt_text("Grad-CAM for synthetic").first).to_be_visible(timeout=SLOW)


def click_cell(page, number, shows):
    expect(page.locator(".bars .point")).to_have_count(4)
    page.locator(".bars .point").nth(number).hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".st-key-cell_images [data-testid=stButton]")).to_contain_text(shows)
    expect(page.locator(".st-key-cell_images img")).to_have_count(len(shows))


def test_each_confusion_cell_opens_its_own_images(page, server, workspace):
    dataset = workspace.datasets.ensure("colours")
    pictures = {
        "hit": (tinted("red", 0), "red"),
        "grey": (tinted("red", 1) * [0, 1, 0], "red"),
        "missed": (tinted("red", 2), "blue"),
        "found": (tinted("blue", 3), "blue"),
    }
    for name, (pixels, label) in pictures.items():
        workspace.images.add(dataset.id, f"{name}.png", png_bytes(pixels.astype("uint8")), label)
    workspace.models.add("colours", "classifier", colour_classifier().to_bytes())
    workspace.models.use("classifier", "colours")

    page.goto(f"{server.url}/evaluate?model=colours")
    expect(page.get_by_test_id("stMetricValue")).to_have_text(
        ["4", "75.0%", "75.0%", "undefined", "undefined"]
    )
    expect(page.get_by_alt_text("missed.png")).to_be_visible()
    click_cell(page, 3, ["found"])
    click_cell(page, 2, ["missed"])
    click_cell(page, 0, ["hit", "grey"])

    page.get_by_text("Heat maps", exact=True).click()
    expect(page.get_by_alt_text("Grad-CAM for red")).to_have_count(1, timeout=SLOW)
    expect(page.get_by_text("No heat map: no region speaks for red")).to_be_visible()

    page.get_by_role("button", name="hit.png").click()
    expect(page.locator(".chances div").first).to_have_text("red 88%")


def test_a_new_install_shows_a_recorded_search_and_replays_it(page, server):
    page.goto(f"{server.url}/runs")
    expect(page.get_by_text("12 of 12 trials finished")).to_be_visible()
    page.get_by_role("button", name="Replay").click()
    expect(page.get_by_text(re.compile("^[1-6] of 12 trials"))).to_be_visible()
    expect(page.get_by_text("Winner: trial")).to_be_visible()
    for tab, shows in (
        ("Learning curves", "Training loss"),
        ("What mattered", "PED-ANOVA"),
        ("Side by side", "Seconds of training"),
        ("Settings", "lesionlab search"),
    ):
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_text(shows).first).to_be_visible()
    page.get_by_role("link", name="Evaluate").click()
    page.get_by_role("tab", name="Curves").click()
    expect(page.get_by_text("ROC, area 0.9")).to_be_visible()
    page.get_by_role("tab", name="All metrics").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="HTML report").click()

    report = download.value.path().rename(download.value.path().with_suffix(".html"))
    page.context.set_offline(True)
    page.goto(report.as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
