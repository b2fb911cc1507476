"""A user's whole path, on real dermoscopy images: import, segment, correct, search, inspect."""

import re
import zipfile

import numpy as np
import PIL.Image
from playwright.sync_api import expect

from core.datasets.sheets import read_table
from core.workflows.search_request import Request
from tests.browser.editor import EditorPage

SLOW = 240_000


def clinic_zip(real_data, path):
    """Twenty melanomas and twenty nevi, with their masks and ISIC's own label sheet."""
    sheet = real_data / "isic2017" / "ISIC-2017_Training_Part3_GroundTruth.csv"
    labels, train = read_table(sheet), real_data / "isic2017" / "train"
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(sheet, "labels.csv")
        for name in labels.groupby("melanoma").head(20).image_id:
            for file in f"images/{name}.jpg", f"masks/{name}_segmentation.png":
                archive.write(train / file, file)
    return path


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def metric(page, label):
    return page.get_by_test_id("stMetric").filter(has_text=label).get_by_test_id("stMetricValue")


def step_through(page, workspace, image):
    for step in "Stretch", "Grey", "Blur", "Threshold", "Clean", "Contour", "Area rule", "Cut out":
        page.get_by_role("button", name=re.compile(rf"^\d {step}$")).last.click()
        expect(page.get_by_alt_text(re.compile(rf"after step \d {step}"))).to_be_visible()
    expect(page.get_by_text("Passed. The region covers")).to_be_visible()
    before = metric(page, "Jaccard").inner_text()
    page.get_by_role("button", name="4 Threshold").last.click()
    page.get_by_role("slider", name="Darker by").press("ArrowRight")
    expect(metric(page, "Jaccard")).not_to_have_text(before)

    with page.expect_download() as download:
        press(page, "Region of interest")
    press(page, "Keep as its mask")
    expect(page.get_by_text("Kept as this image's mask.")).to_be_visible()
    kept = workspace.masks.versions(image.id)[-1]
    assert (kept.author, kept.details["offset"]) == ("HMB-MAS adjusted", 4)
    assert workspace.images.get(image.id).mask_id == kept.id
    region = np.array(PIL.Image.open(download.value.path())).any(axis=2)
    assert np.mean(region == workspace.masks.pixels(kept.id)) > 0.99

    press(page, "Whole dataset", "tab")
    page.get_by_test_id("stRadio").get_by_text("HMB-MAS", exact=True).click()
    expect(page.get_by_role("radio", name="HMB-MAS", exact=True)).to_be_checked()
    press(page, "Propose 40 masks")
    expect(page.get_by_text("Finished")).to_be_visible(timeout=SLOW)
    expect(page.get_by_test_id("stDataFrame")).to_contain_text(re.compile("melanoma.*nevus"))


def correct(editor, server, workspace, image):
    editor.showing(image).press("b").stroke((20, 20), (60, 20))
    editor.stroke((20, 170), (60, 170)).press("Control+z")
    editor.press("e").stroke((128, 96), (130, 96))
    fitted = editor.zoom()
    assert editor.press("+").zoom() > fitted
    editor.save()
    editor.press("Enter")
    expect(editor.name).not_to_have_text(f"{image.stem}.jpg")

    server.kill()
    server.start()
    editor.open(image)
    image = workspace.images.get(image.id)
    mask = workspace.masks.pixels(image.mask_id)
    assert (image.review, mask[20, 40], mask[170, 40], mask[96, 129]) == ("accepted", 1, 0, 0)


def search(page, server, workspace):
    press(page, "Train", "link")
    expect(page.get_by_text(re.compile("Trains on: [CG]PU"))).to_be_visible()
    press(page, "Start search")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    press(page, "Library", "link")
    expect(page.locator('[class*="st-key-tile_library"] img').first).to_be_visible()
    context = page.context
    page.close()
    page = context.new_page()
    page.goto(f"{server.url}/runs")
    expect(page.get_by_text("Winner: trial")).to_be_visible(timeout=SLOW)
    run = workspace.runs.all()[0]
    assert (run.settings["optimizer"], len(workspace.runs.steps(run.id))) == (
        Request.of().optimizer,
        12,
    )
    return page, run.facts["result"]["test"]


def test_from_a_zip_to_a_heat_map(page, server, workspace, real_data, tmp_path):
    editor = EditorPage(page, server.url)
    page.goto(f"{server.url}/library")
    page.locator("input[type=file]").set_input_files(clinic_zip(real_data, tmp_path / "Clinic.zip"))
    expect(page.get_by_role("button", name="Remove Clinic.zip")).to_be_visible()
    press(page, "Import")
    expect(page.get_by_text("40 images and 40 masks came in")).to_be_visible()
    expect(page.locator('[class*="st-key-tile_library"] img').first).to_be_visible()
    image = workspace.images.of(1)[0]

    press(page, "Segment", "link")
    step_through(page, workspace, image)

    press(page, "Compare with the U-Net", "tab")
    expect(page.locator(".legend")).to_have_text(["U-Net", "HMB-MAS", "Reference"])
    assert float(metric(page, "Jaccard").inner_text()) > 0.8
    press(page, "Open in the editor")
    correct(editor, server, workspace, image)

    page, test = search(page, server, workspace)
    press(page, "Evaluate this model")
    expect(page.get_by_test_id("stMetricValue").first).to_have_text(str(test["n"]))
    expect(page.get_by_text(f"{40 - test['n']} excluded")).to_be_visible()
    expect(page.locator(".bars .point")).to_have_count(4)
    page.get_by_text("Heat maps", exact=True).click()
    expect(page.get_by_alt_text("Grad-CAM for").first).to_be_visible(timeout=SLOW)
    expect(page.get_by_text("not diagnosis")).to_be_visible()
