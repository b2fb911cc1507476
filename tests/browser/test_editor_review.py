import json
import re
import urllib.error
import urllib.request

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.editor import PROPOSAL, Clinic, box

pytest_plugins = ["tests.browser.editor_fixtures"]


def test_a_queue_is_cleared_from_the_keyboard_least_confident_first(clinic, new_editor):
    easy, hard, middling, other = (clinic.add(confidence=c) for c in (0.9, 0.2, 0.5, 0.7))
    editor = new_editor(reviewer=None).open_queue(clinic.dataset.id).showing(hard)
    page = editor.page
    page.keyboard.press("Enter")
    page.get_by_label("Your name").fill("<b>Zoë</b>")
    editor.press("Enter").showing(middling).press("ArrowRight").showing(other)
    page.keyboard.press("r")
    expect(page.get_by_label("Reason", exact=True)).to_be_focused()
    editor.press("1", "Enter").showing(easy)
    page.keyboard.press("f")
    expect(page.get_by_label("Comment", exact=True)).to_be_focused()
    page.keyboard.type("rather <i>odd</i>")
    editor.press("Enter").showing(middling)
    expect(page.get_by_text("3 of 4 done")).to_be_visible()
    editor.press("ArrowLeft").showing(easy)
    expect(page.get_by_role("status")).to_contain_text("Flagged by <b>Zoë</b>: rather <i>odd</i>")
    editor.press("ArrowRight").showing(middling)

    page.reload()
    editor.showing(middling).press("Enter")
    expect(page.get_by_text("Nothing is left in this queue")).to_be_visible()
    states = [clinic.state(image) for image in (hard, middling, other, easy)]
    assert states == ["accepted", "accepted", "rejected", "flagged"]
    assert clinic.masks.reviews(other.id)[0].comment == "No lesion in the image"
    assert clinic.masks.reviews(middling.id)[0].reviewer == "<b>Zoë</b>"
    assert [version.origin for version in clinic.versions(hard)] == ["model"]
    page.get_by_label("Show", exact=True).select_option("Rejected")
    editor.showing(other)


def test_filters_an_empty_mask_and_a_change_of_dataset_and_page(editor_app, clinic, editor):
    first, second = clinic.add(label="nevus"), clinic.add(None, label="melanoma")
    other = Clinic(editor_app.workspace, "Another clinic")
    _, elsewhere = other.add(confidence=0.9), other.add(confidence=0.1, name="hard.jpg")
    page = editor.open(first).page
    page.get_by_label("Class", exact=True).select_option("melanoma")
    editor.showing(second)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("The mask is empty")
    editor.press("Escape")
    assert clinic.state(second) is None
    page.get_by_role("combobox", name="Dataset").fill("Another clinic")
    page.get_by_role("option", name="Another clinic").click()
    editor.showing(elsewhere)
    page.get_by_role("link", name="Segment").click()
    expect(editor.stage).to_have_count(0)
    expect(page).to_have_url(re.compile(rf"segment.*image={elsewhere.id}\b"))


def test_history_compares_any_two_versions_and_restores_one(clinic, editor):
    image = clinic.add()
    clinic.masks.add(image.id, box(120, 80, 160, 160), "person", "Ben")
    clinic.masks.add(image.id, box(120, 80, 140, 160), "person", "Cy")
    page = editor.open(image).page
    page.get_by_role("tab", name="History").click()
    first, second = (page.get_by_role("group", name=f"Version {n}") for n in (1, 2))
    comparison = page.get_by_role("group", name="Comparison")
    expect(second).to_contain_text("Edited by Ben")
    first.get_by_role("button", name="Compare").click()
    expect(comparison).to_contain_text("Jaccard 0.25")
    second.get_by_role("button", name="Compare").click()
    expect(comparison).to_contain_text("Jaccard 0.50 · Dice 0.67")
    screen = editor.idle().screen().astype(int)
    shared, differing = (
        screen[int(y), int(x)] for x, y in (editor.at(150, 120), editor.at(170, 120))
    )
    assert differing[2] > differing[0] and shared[2] < shared[0]

    first.get_by_role("button", name="Restore").click()
    editor.idle().save()
    expect(first).to_contain_text("Restored by Ann")
    assert clinic.images.get(image.id).mask_id == image.mask_id
    assert len(clinic.versions(image)) == 3


def test_a_proposal_just_made_on_another_page_opens_without_taking_over(clinic, editor):
    image = clinic.add()
    clinic.masks.review(image.id, image.mask_id, "accepted", "Ben")
    fresh = clinic.masks.add(image.id, box(0, 0, 50, 50), "method", "HMB-MAS")
    editor.open(image)
    expect(editor.page.locator(".editor .top")).to_contain_text("HMB-MAS proposal")
    expect(editor.page.get_by_text("This is a new proposal")).to_be_visible()
    assert clinic.images.get(image.id).mask_id == image.mask_id
    editor.press("Enter")
    assert clinic.images.get(image.id).mask_id == fresh


def test_a_blind_second_reading_is_scored_and_settled(clinic, new_editor):
    image = clinic.add(label="melanoma", name="melanoma/mel_1.jpg")
    clinic.add(name="not read once yet.jpg")
    clinic.masks.review(image.id, image.mask_id, "accepted", "Ann")
    editor = new_editor("Ben")
    page, answers = editor.page, []
    page.on(
        "response",
        lambda r: re.search(r"/editor/(queue|images/\d+\?)", r.url) and answers.append(r),
    )
    editor.open_queue(clinic.dataset.id, "Second+reading").size = image.size
    expect(page.get_by_text("0 of 1 done")).to_be_visible()
    told = page.locator(".editor").text_content() + "".join(answer.text() for answer in answers)
    assert len(answers) > 2 and not re.search(r'mel_1|melanoma|Ann|U-Net|"mask"', told)

    editor.press("l").stroke((120, 80), (160, 80), (160, 160), (120, 160)).press("Enter")
    expect(page.get_by_text("1 of 1 done")).to_be_visible()
    assert clinic.images.get(image.id).mask_id == image.mask_id
    second = clinic.newest(image)
    overlap = (second & PROPOSAL).sum() / (second | PROPOSAL).sum()

    page.get_by_text("Agreement", exact=True).click()
    expect(page.get_by_test_id("stMetric").first).to_contain_text(f"Mean Jaccard{overlap:.2f}")
    page.get_by_role("button", name="Settle 1 disagreement").click()
    expect(page.get_by_role("group", name="Comparison")).to_contain_text(f"Jaccard {overlap:.2f}")
    editor.idle().press("2")
    expect(page.get_by_text("Nothing is left in this queue")).to_be_visible()
    assert np.array_equal(clinic.masks.pixels(clinic.images.get(image.id).mask_id), second)
    page.get_by_text("Agreement", exact=True).click()
    expect(page.get_by_text("Nothing is left to settle")).to_be_visible()


def test_a_borrowed_browser_asks_who_reads_and_a_dispute_shows_in_any_queue(clinic, new_editor):
    image = clinic.add(mask=None)
    clinic.masks.add(image.id, PROPOSAL, "reference", "import")
    editor = new_editor(None)
    page = editor.page
    page.add_init_script("localStorage.lesionlabReviewer = 'Ann'")
    page.goto(f"{editor.url}/correct?dataset={clinic.dataset.id}&view=Second+reading")
    page.get_by_placeholder("Your name").fill("Ben")
    page.keyboard.press("Enter")
    expect(page.get_by_text("0 of 1 done")).to_be_visible()
    editor.idle().size = image.size
    editor.press("l").stroke((20, 20), (60, 20), (60, 60)).press("Enter")
    expect(page.get_by_text("1 of 1 done")).to_be_visible()
    editor.open_queue(clinic.dataset.id)
    expect(page.get_by_role("group", name="Comparison")).to_contain_text("Ben")
    expect(page.get_by_text("Reviewing as Ann")).to_be_visible()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mask": [5, 5]}, "mask does not fit"),
        ({"mask": [76801, -1]}, "mask does not fit"),
        ({"mask": "all"}, "mask does not fit"),
        ({"file": "0" * 64}, "another workspace"),
        ({"reviewer": " "}, "needs a name"),
        ({"verdict": "rejected"}, "Say why"),
        ({"verdict": "failed"}, "verdict is not one of"),
        ({"seen": None}, "seen is not a whole number"),
    ],
)
def test_a_malformed_save_is_refused_by_name(editor_app, clinic, change, cause):
    image = clinic.add()
    fields = {
        "file": image.file,
        "mask": [0, 76800],
        "painted": [76800],
        "reviewer": "A",
        "seen": 0,
    }
    body = json.dumps(fields | change).encode()
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.urlopen(f"{editor_app.url}/editor/images/{image.id}/submit", body)
    assert cause in json.load(refusal.value)["error"]
    assert len(clinic.versions(image)) == 1
