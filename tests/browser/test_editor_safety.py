"""No stroke is ever lost."""

import numpy as np
from playwright.sync_api import expect

from core.imaging.writing import jpeg_bytes

pytest_plugins = ["tests.browser.editor_fixtures"]

UNSAVED = "Unsaved changes"
RERUN_KEY = """() => {
    const field = document.body.appendChild(document.createElement("div"));
    field.role = "menu";  // where the editor leaves keys to Streamlit, whose R reruns the page
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "r", keyCode: 82, bubbles: true }));
}"""


def paint(editor, row):
    editor.press("b").stroke((20, row), (60, row))
    expect(editor.status).to_have_text(UNSAVED)


def painted_rows(mask):
    return [row for row in range(20, 240, 20) if mask[row, 40]]


def test_saved_appears_only_once_the_server_has_it(clinic, editor):
    image, _ = clinic.add(), clinic.add()
    page, held = editor.open(image).page, []
    paint(editor, 20)
    page.route("**/submit", lambda route: held.append(route))
    with page.expect_request("**/submit"):
        page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    editor.drag(editor.at(20, 40), editor.at(60, 40))
    expect(editor.status).to_have_text(UNSAVED)
    assert len(clinic.versions(image)) == len(held) == 1

    # The stroke made during the save keeps the image open.
    held[0].continue_()
    expect(editor.idle().showing(image).status).to_have_text(UNSAVED)
    assert painted_rows(clinic.newest(image)) == [20]

    # The server stores the next save, but its answer is lost.
    with page.expect_request("**/submit"):
        page.keyboard.press("Control+s")
    expect(editor.status).to_have_text(UNSAVED)
    held[1].fetch()
    held[1].abort()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(editor.status).to_have_text(UNSAVED)
    page.unroute("**/submit")
    editor.save()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert len(clinic.versions(image)) == 3
    assert painted_rows(clinic.newest(image)) == [20, 40]


def test_unsaved_work_survives_a_reload_and_a_change_of_page_or_view(clinic, editor):
    image = clinic.add()
    page = editor.open(image).page
    page.on("dialog", lambda dialog: dialog.accept())
    paint(editor, 20)
    editor.press("p")
    for corner in (10, 210), (70, 210), (70, 230):
        editor.stroke(corner)
    page.reload()
    expect(page.get_by_text("Your unsaved work is back")).to_be_visible()
    editor.showing(image).stroke((10, 230)).press("Enter")

    paint(editor, 40)
    page.get_by_role("link", name="Runs").click()
    expect(editor.stage).to_have_count(0)
    page.get_by_role("link", name="Correct").click()
    paint(editor.showing(image), 60)

    page.get_by_text("Second reading").click()
    expect(editor.button("Submit and go on")).to_be_visible()
    page.get_by_text("Review", exact=True).click()
    editor.showing(image).save()
    assert painted_rows(clinic.newest(image)) == [20, 40, 60, 220]


def test_a_rerun_leaves_a_stroke_under_way_and_the_undo_history_alone(clinic, editor):
    image = clinic.add()
    with editor.page.expect_websocket() as connection:
        page = editor.open(image).page
    socket = connection.value
    paint(editor, 20)
    page.mouse.move(*editor.at(20, 40))
    page.mouse.down()
    # A new class changes what the page hands to the editor.
    clinic.add(label="new class")
    with socket.expect_event("framereceived", lambda frame: b"new class" in frame):
        page.evaluate(RERUN_KEY)
    editor.idle()
    page.mouse.move(*editor.at(60, 40))
    page.mouse.up()
    editor.save()
    editor.press("Control+z").save()
    masks = [clinic.masks.pixels(version.id) for version in clinic.versions(image)]
    assert list(map(painted_rows, masks)) == [[], [20, 40], [20]]


def test_unsaved_work_and_saved_work_survive_a_server_restart(
    editor_app, clinic, editor, new_editor
):
    image = clinic.add()
    page = editor.open(image).page
    paint(editor, 20)
    editor.save()
    paint(editor, 40)
    editor_app.kill()
    try:
        page.keyboard.press("Control+s")
        expect(page.locator(".editor").get_by_role("alert", include_hidden=True)).to_contain_text(
            "Not saved"
        )
        expect(editor.status).to_have_text(UNSAVED)
    finally:
        editor_app.start()
    expect(page.get_by_test_id("stConnectionStatus")).to_have_count(0)
    expect(page.get_by_role("dialog")).to_have_count(0)
    paint(editor.showing(image), 60)
    page.close()
    reopened = new_editor().open(image)
    reopened.save()
    assert painted_rows(clinic.newest(image)) == [20, 40, 60]


def test_unsaved_work_never_reaches_another_image(clinic, editor):
    same_picture = jpeg_bytes(np.full((240, 320, 3), 150, np.uint8))
    image, twin = clinic.add(data=same_picture), clinic.add(data=same_picture)
    page, held = editor.open(image).page, []
    paint(editor, 20)
    page.route("**/click", lambda route: held.append(route))
    with page.expect_request("**/click"):
        editor.press("c").drag(editor.at(290, 200))
    page.keyboard.press("ArrowRight")
    expect(editor.name).to_have_text(image.name)
    held[0].continue_()
    editor.showing(twin).press("Control+z", "Control+Shift+z")
    page.reload()
    expect(editor.showing(twin).status).to_be_empty()
    editor.save()
    assert len(clinic.versions(twin)) == 1

    page.get_by_text("Unsaved work on 1 other image").click()
    editor.showing(image).save()
    assert painted_rows(clinic.newest(image)) == [20] and clinic.newest(image)[200, 290]


def test_two_tabs_keep_their_own_drafts(clinic, new_editor):
    image = clinic.add()
    editor, other = new_editor().open(image), new_editor().open(image)
    paint(other, 40)
    editor.page.bring_to_front()
    paint(editor, 20)
    other.page.bring_to_front()
    other.page.reload()
    other.showing(image).save()
    assert painted_rows(clinic.newest(image)) == [40]
    # The first tab's draft is still there for the next one to open the image.
    editor.page.close()
    other.page.reload()
    other.showing(image).save()
    assert painted_rows(clinic.newest(image)) == [20]


def test_when_two_people_save_both_versions_are_kept_and_the_second_is_told(clinic, new_editor):
    image = clinic.add()
    ann, ben = new_editor("Ann").open(image), new_editor("Ben").open(image)
    paint(ben, 40)
    paint(ann, 20)
    ann.press("Enter")
    ben.page.reload()
    ben.showing(image).press("Enter")
    expect(ben.page.get_by_role("alert")).to_contain_text("Ann accepted this mask while you had it")
    expect(ben.page.get_by_role("group", name="Comparison")).to_contain_text("Edited by Ann")
    _, hers, his = clinic.versions(image)
    assert [painted_rows(clinic.masks.pixels(v.id)) for v in (hers, his)] == [[20], [40]]
    assert clinic.images.get(image.id).mask_id == hers.id
    ben.press("2")
    assert (clinic.images.get(image.id).mask_id, clinic.state(image)) == (his.id, "accepted")
