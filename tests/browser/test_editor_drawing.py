from io import BytesIO

import cv2
import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect
from scipy import ndimage
from skimage.measure import points_in_poly

from core.imaging.run_lengths import RunLengths
from core.imaging.synthetic import synthetic_lesion
from core.imaging.writing import jpeg_bytes, png_bytes
from tests.browser.editor import PROPOSAL, SIZE, box

pytest_plugins = ["tests.browser.editor_fixtures"]

OUTLINE = (60, 200, 255)


def outline_pixels(editor):
    return (editor.screen() == OUTLINE).all(axis=2)


def bounds(editor, found):
    """Left, top, right and bottom of some of a screenshot's pixels, in CSS pixels."""
    rows, columns = np.nonzero(found)
    ratio = editor.page.evaluate("devicePixelRatio")
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / ratio


def marker_on_screen(editor):
    screen = editor.screen()
    return bounds(editor, (screen[..., 0] > 200) & (screen[..., 1:] < 70).all(axis=2))


def marked_photo(size, x, y, orientation):
    """Grey, with an 8-pixel red square at (x, y) of the upright picture."""
    upright = np.full((size[1], size[0], 3), 128, np.uint8)
    upright[y : y + 8, x : x + 8] = 255, 0, 0
    exif, file = PIL.Image.Exif(), BytesIO()
    exif[0x0112] = orientation
    stored = np.rot90(upright) if orientation == 6 else upright
    PIL.Image.fromarray(stored).save(file, "JPEG", quality=100, subsampling=0, exif=exif)
    return file.getvalue()


@pytest.mark.parametrize(
    ("size", "orientation", "pixel_ratio"), [((3000, 2000), 1, 1), ((800, 1200), 6, 1.5)]
)
def test_a_stroke_at_400_percent_after_a_resize_lands_on_the_exact_pixels(
    clinic, new_editor, size, orientation, pixel_ratio
):
    x, y = 504, 720
    image = clinic.add(None, data=marked_photo(size, x, y, orientation))
    editor = new_editor(device_scale_factor=pixel_ratio).open(image)
    editor.page.mouse.move(*editor.at(x + 4, y + 4))
    editor.press("Escape", "b", *"[" * 30)
    while editor.zoom() < 400:
        editor.press("+")
    editor.page.set_viewport_size({"width": 1203, "height": 701})
    editor.page.mouse.move(0, 0)
    for _ in range(100):
        left, top, right, bottom = marker_on_screen(editor.idle())
        if min(right - left, bottom - top) > 31.9:  # the original's own pixels have arrived
            break
    assert (editor.zoom(), right - left, bottom - top) == pytest.approx((400, 32, 32))

    editor.drag((left + 2, top + 2), (left + 4 * 20 + 2, top + 2))
    editor.save()
    assert np.array_equal(clinic.newest(image), box(x, y, x + 21, y + 1, size))
    # On screen the line is those very pixels, with no blur at its edge.
    editor.page.mouse.move(0, 0)
    drawn = bounds(editor, outline_pixels(editor.idle()))
    assert np.allclose(drawn, [left, top, left + 84, top + 4])


def test_opening_and_saving_a_24_megapixel_mask_changes_nothing(clinic, editor):
    size = 6000, 4000
    mask = cv2.circle(np.zeros(size[::-1], np.uint8), (3000, 2000), 1400, 1, -1) > 0
    mask.flat[np.random.default_rng(0).integers(mask.size, size=3000)] ^= True
    mask[0, 0] = mask[-1, -1] = True
    image = clinic.add(mask, data=jpeg_bytes(np.full((4000, 6000, 3), 170, np.uint8)))
    editor.open(image).save()
    assert len(clinic.versions(image)) == 1

    editor.press("b").stroke((300, 3500), (700, 3500)).save()
    changed = clinic.newest(image) ^ mask
    assert changed[3500, 500]
    assert not (changed & ~box(150, 3350, 850, 3650, size)).any()


def test_run_arithmetic_and_shapes_match_pixel_by_pixel_answers(editor_app, page):
    page.goto(f"{editor_app.url}/editor/assets/runs.js")
    rng = np.random.default_rng(0)
    size = {"width": 23, "height": 17}
    centres = np.dstack(np.meshgrid(np.arange(23), np.arange(17))).reshape(-1, 2) + 0.5

    def check(call, expected, **values):
        script = f"""async ({{ size, {", ".join(values)} }}) => {{
            const [runs, shapes] = [await import("./runs.js"), await import("./shapes.js")];
            return runs.toLengths({call}, size) }}"""
        lengths = RunLengths.encode(expected.reshape(17, 23)).lengths.tolist()
        assert page.evaluate(script, {"size": size, **values}) == lengths

    for _ in range(25):
        a, b = rng.random((2, 17, 23)) < rng.choice([0, 0.1, 0.5, 0.9, 1], (2, 1, 1))
        pair = {
            "a": RunLengths.encode(a).lengths.tolist(),
            "b": RunLengths.encode(b).lengths.tolist(),
        }
        answers = {"union": a | b, "intersect": a & b, "subtract": a & ~b, "differences": a ^ b}
        for name, expected in answers.items():
            check(f"runs.{name}(runs.fromLengths(a), runs.fromLengths(b))", expected, **pair)

        angles = np.linspace(0, 6.2, 9)
        corners = 10 + np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(2, 16, (9, 1))
        points = [{"x": x, "y": y} for x, y in corners.tolist()]
        check("shapes.polygon(size, p)", points_in_poly(centres, corners), p=points)

        start, end, width = corners[0], corners[4], rng.uniform(1, 9)
        along = ((centres - start) @ (end - start) / np.sum((end - start) ** 2)).clip(0, 1)
        near = np.hypot(*(centres - start - along[:, None] * (end - start)).T) < width / 2
        check("shapes.sweep(size, p[0], p[4], width)", near, p=points, width=width)


def test_brush_eraser_polygon_and_lasso_add_and_subtract(clinic, editor):
    image = clinic.add()
    editor.open(image).press("b", "]").stroke((20, 20), (60, 20))
    expect(editor.page.locator(".size")).to_have_text("14 px")
    editor.press("e").stroke((160, 70), (160, 100))
    editor.press("p")
    for corner in (240, 20), (300, 20), (300, 70), (240, 70):
        editor.stroke(corner)
    editor.press("Enter")
    editor.stroke((110, 140), button="right")
    for corner in (140, 140), (140, 170), (110, 170), (110, 140):
        editor.stroke(corner)
    editor.press("l").stroke((20, 180), (80, 180), (80, 220), (20, 220))
    editor.press("x").stroke((180, 140), (220, 140), (220, 170), (180, 170)).save()

    # What was drawn bit by bit is what a whole new frame shows.
    bit_by_bit = outline_pixels(editor)
    assert np.array_equal(outline_pixels(editor.press("o")), bit_by_bit)

    mask = clinic.newest(image)
    added, removed = [(40, 20), (270, 45), (50, 200)], [(160, 90), (130, 150), (190, 150)]
    assert [mask[y, x] for x, y in added + removed] == [True] * 3 + [False] * 3
    assert mask[:40, 40].sum() == 14
    assert ndimage.label(mask ^ PROPOSAL)[1] == 6
    (_, version) = clinic.versions(image)
    assert (version.origin, version.author, version.parent_id) == ("person", "Ann", image.mask_id)


def test_undo_and_redo_go_a_stroke_at_a_time_past_100_with_no_rerun(clinic, editor):
    image = clinic.add()
    sent = []
    editor.page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    editor.open(image).press("b", *"[" * 6)
    sent.clear()
    dots = [(10 + 10 * (i % 30), 10 + 10 * (i // 30)) for i in range(105)]
    places = np.array(editor.at(0, 0)) + np.array(dots) * np.subtract(
        editor.at(1, 1), editor.at(0, 0)
    )
    for place in places.tolist():
        editor.page.mouse.click(*place)
    editor.press(*["Control+z"] * 105)
    expect(editor.status).to_be_empty()
    editor.press(*["Control+Shift+z"] * 3).save()
    assert ndimage.label(clinic.newest(image) ^ PROPOSAL)[1] == 3
    assert len(sent) <= 1  # at most the page's heartbeat


def test_clicks_obey_spare_brush_work_and_keep_a_stroke_made_meanwhile(clinic, editor):
    lesion = synthetic_lesion(0, SIZE)
    start = lesion.mask & box(0, 0, 160, 240) | box(10, 10, 50, 50)
    image = clinic.add(start)
    y, x = np.argwhere(lesion.mask & ~start).mean(axis=0).astype(int).tolist()
    editor.open(image).press("b").stroke((30, 45), (30, 70)).save()
    brushed = clinic.newest(image) & ~start
    editor.page.reload()
    editor.showing(image).stroke((20, 20), button="right")

    held = []
    editor.page.route("**/click", lambda route: held.append(route))
    with editor.page.expect_request("**/click"):
        editor.drag(editor.at(x, y))
    editor.page.keyboard.press("b")
    editor.drag(editor.at(290, 220), editor.at(310, 220))
    held[0].continue_()
    editor.idle().save()
    mask = clinic.newest(image)
    assert mask[y, x] and not mask[20, 20] and mask[220, 300] and mask[brushed].all()
    assert (mask & lesion.mask).sum() > (start & lesion.mask).sum()

    editor.press("Control+z").save()
    assert not clinic.newest(image)[y, x] and clinic.newest(image)[220, 300]


def test_whole_mask_tools_and_starting_again(clinic, editor):
    image = clinic.add(PROPOSAL & ~box(150, 110, 160, 120) | box(10, 10, 20, 20))
    editor.open(image).press("i", "k").save()
    assert np.array_equal(clinic.newest(image), PROPOSAL)
    editor.press("g").save()
    assert np.array_equal(clinic.newest(image), ndimage.binary_dilation(PROPOSAL))
    editor.press("Shift+g", "s").save()
    assert not clinic.newest(image)[80, 120] and clinic.newest(image)[80, 160]

    for title, origin in ("U-Net", "model"), ("HMB-MAS refined", "method"):
        editor.button(f"Start again from {title}").click()
        editor.idle().save()
        assert clinic.versions(image)[-1].origin == origin
        assert clinic.images.get(image.id).mask_id == clinic.versions(image)[-1].id


def test_viewing_changes_the_screen_and_not_the_mask(clinic, editor):
    photo = np.full((240, 320, 3), 100, np.uint8)
    photo[40:44, 60:64] = 255, 0, 0
    image = clinic.add(data=png_bytes(photo))
    page = editor.open(image).page
    x, y = map(int, editor.at(160, 120))
    fitted, marker = editor.zoom(), marker_on_screen(editor).reshape(2, 2).mean(axis=0)

    page.keyboard.down("v")
    assert not outline_pixels(editor.idle()).any()
    page.keyboard.up("v")
    assert outline_pixels(editor.idle()).any()
    assert editor.screen()[y, x].tolist() == [100] * 3
    assert editor.press("o").screen()[y, x, 2] == pytest.approx(0.7 * 100 + 0.3 * 255, abs=2)

    page.mouse.move(*marker)
    page.mouse.wheel(0, -200)
    expect(page.locator(".zoom")).not_to_have_text(f"{fitted}%")
    assert marker_on_screen(editor.idle()).reshape(2, 2).mean(axis=0) == pytest.approx(
        marker, abs=2
    )
    editor.press("b")
    page.keyboard.down("Space")
    editor.drag((500, 400), (540, 430))
    page.keyboard.up("Space")
    moved = marker_on_screen(editor.idle()).reshape(2, 2).mean(axis=0)
    assert moved - marker == pytest.approx([40, 30], abs=2)
    assert editor.press("0").zoom() == fitted

    page.get_by_role("tab", name="View").click()
    page.get_by_label("Fill opacity").fill("0")
    page.get_by_label("Brightness").fill("2")
    page.get_by_label("Contrast").fill("0.5")
    assert editor.idle().screen()[y, x] == pytest.approx([164] * 3, abs=2)
    expect(editor.status).to_be_empty()
    editor.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Ctrl+Shift+Z")


def test_touch_draws_and_pinches_and_a_pen_draws(clinic, new_editor):
    image = clinic.add()
    editor = new_editor(has_touch=True).open(image)
    device = editor.page.context.new_cdp_session(editor.page)

    def touch(kind, *places):
        points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(places)]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    editor.button("Remove").tap()
    editor.page.touchscreen.tap(*editor.at(125, 85))
    editor.idle().button("Brush").tap()
    touch("touchStart", editor.at(20, 20))
    touch("touchMove", editor.at(60, 20))
    touch("touchEnd")
    for kind, pixel in ("Pressed", (20, 220)), ("Moved", (60, 220)), ("Released", (60, 220)):
        x, y = editor.at(*pixel)
        pen = {"x": x, "y": y, "button": "left", "pointerType": "pen", "force": 0.5}
        device.send("Input.dispatchMouseEvent", {"type": f"mouse{kind}", **pen})
        if kind == "Pressed":  # a palm comes down beside it
            editor.page.touchscreen.tap(*editor.at(290, 200))
    x, y = editor.at(160, 120)
    eraser_end = {"pointerId": 1, "pointerType": "pen", "button": 5, "clientX": x, "clientY": y}
    editor.stage.dispatch_event("pointerdown", eraser_end)
    editor.stage.dispatch_event("pointerup", eraser_end)
    editor.idle().save()
    mask = clinic.newest(image)
    assert mask[20, 40] and mask[220, 40]
    assert not (mask[85, 125] or mask[200, 290] or mask[120, 160])

    fitted = editor.zoom()
    touch("touchStart", (700, 300))
    touch("touchStart", (700, 300), (800, 300))
    touch("touchMove", (650, 300), (850, 300))
    touch("touchEnd")
    assert editor.idle().zoom() == pytest.approx(2 * fitted, abs=2)
    expect(editor.status).to_have_text("Saved")
