import re
from urllib.parse import parse_qs, urlsplit

import skimage.data
from playwright.sync_api import expect

from core.imaging.writing import jpeg_bytes
from tests.browser.driver import pick

SLOW = 90_000


def test_examine_fills_one_screen_and_flags_a_cat(page, server, add_synthetic):
    add_synthetic(1, size=(640, 480))
    page.goto(server.url)
    expect(page.get_by_alt_text("Grad-CAM for")).to_be_visible(timeout=SLOW)
    expect(page.locator(".chances div")).to_have_count(7)
    expect(page.get_by_text("Synthetic image")).to_be_visible()
    expect(page.get_by_text("not diagnosis")).to_be_in_viewport(ratio=1)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")

    diameter = page.get_by_test_id("stMetricValue").nth(4)
    pixels = int(diameter.inner_text().removesuffix(" px"))
    page.get_by_role("spinbutton", name="Image width").fill("6.4")
    page.keyboard.press("Enter")
    expect(diameter).to_have_text(f"{pixels / 100:.1f} mm")
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    with page.expect_download() as download:
        page.get_by_role("button", name="Printable report").click()
    report = page.context.new_page()
    report.set_content(download.value.path().read_text())
    expect(report.get_by_text(f"{pixels / 100:.1f} mm", exact=True)).to_be_visible()
    assert len(re.findall(rb"/Type\s*/Page\b", report.pdf(format="A4"))) == 1

    cat = {
        "name": "cat.jpg",
        "mimeType": "image/jpeg",
        "buffer": jpeg_bytes(skimage.data.chelsea()),
    }
    page.locator("input[type=file]").set_input_files(cat)
    expect(page.get_by_text("unlike the images that the classifier")).to_be_visible()
    expect(page.locator(".chances")).to_be_hidden()
    expect(diameter).not_to_contain_text("mm")


def test_a_student_builds_shares_and_tests_a_pipeline(page, server, workspace, add_synthetic):
    def pipeline():
        return parse_qs(urlsplit(page.url).query)["pipeline"][0]

    add_synthetic(15, size=(320, 240))
    page.goto(f"{server.url}/preprocess?pipeline=224;gamma:exponent=1")
    expect(page.get_by_text("Against the original: identical")).to_be_visible()
    pick(page, "Add a step", "Median")
    expect(page.get_by_text("PSNR")).to_be_visible()
    page.get_by_role("slider", name="Width").press("ArrowRight")
    page.wait_for_url(re.compile("width%3D5"))
    page.get_by_role("button", name="Move up").nth(1).click()
    page.wait_for_url(re.compile("median.*gamma"))
    assert pipeline() == "224;median:width=5;gamma:exponent=1"

    for tab, shows in (
        ("Difference", "The difference"),
        ("Stages", "2. Gamma"),
        ("Augmentation", "Variation 8"),
        ("Masks and classes", "After: the heat map"),
    ):
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_alt_text(shows)).to_be_attached(timeout=SLOW)
    page.get_by_role("tab", name="Does it help?").click()
    page.get_by_role("button", name="Find out").click()
    expect(page.get_by_text("The paired change's 95% interval")).to_be_visible()
    page.get_by_role("tab", name="Keep").click()
    expect(page.get_by_text("filters.median(image, width=5)")).to_be_visible()
    page.get_by_role("textbox", name="Name").fill("*mine*")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("as *mine*")).to_be_visible()
    assert workspace.preferences.of("pipelines") == {"*mine*": pipeline()}

    page.goto(f"{server.url}/preprocess?pipeline=sharpen")
    expect(page.get_by_text("No operation is named")).to_be_visible()

    page.get_by_role("link", name="Swarm").click()
    expect(page.get_by_text("Iteration 0")).to_be_visible()
    page.get_by_text("Play", exact=True).click(force=True)
    expect(page.get_by_text("Iteration 2")).to_be_visible()
    for way in "across", "up":
        page.get_by_role("slider", name=f"Optimum, {way}").press("Home")
    expect(page.get_by_text(re.compile("median final cost is 0, and [1-9]"))).to_be_visible()
