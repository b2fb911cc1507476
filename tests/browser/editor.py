"""Drives the mask editor as a user does, for tests and benchmarks."""

import re
from io import BytesIO

import numpy as np
import PIL.Image
from playwright.sync_api import expect

from core.imaging.synthetic import synthetic_lesion
from core.imaging.writing import jpeg_bytes

SIZE = 320, 240


def box(left, top, right, bottom, size=SIZE):
    mask = np.zeros(size[::-1], bool)
    mask[top:bottom, left:right] = True
    return mask


PROPOSAL = box(120, 80, 200, 160)


class Clinic:
    """A dataset of synthetic images with proposals."""

    def __init__(self, workspace, name):
        self.masks, self.images = workspace.masks, workspace.images
        self.dataset = workspace.datasets.ensure(name, synthetic=True)

    def add(self, mask=PROPOSAL, confidence=0.5, data=None, label=None, name=None):
        number = self.images.count(self.dataset.id)
        data = data or jpeg_bytes(synthetic_lesion(number, SIZE).image)
        image = self.images.add(self.dataset.id, name or f"{number}.jpg", data, label)
        if mask is not None:
            self.masks.add(image.id, mask, "model", "U-Net", confidence=confidence)
        return self.images.get(image.id)

    def versions(self, image):
        return self.masks.versions(image.id)

    def newest(self, image):
        return self.masks.pixels(self.versions(image)[-1].id)

    def state(self, image):
        return self.images.get(image.id).review


class EditorPage:
    def __init__(self, page, url, reviewer="Ann"):
        self.page, self.url = page, url
        self.stage = page.get_by_role("application")
        self.status = page.locator(".editor .status")
        self.name = page.locator(".editor .top > b")
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(error))
        if reviewer:
            page.add_init_script(f"localStorage.lesionlabReviewer ??= {reviewer!r}")
            page.add_init_script(f"sessionStorage.lesionlabReader ??= {reviewer!r}")

    def open(self, image):
        self.page.goto(f"{self.url}/correct?dataset={image.dataset_id}&image={image.id}")
        return self.showing(image)

    def open_queue(self, dataset_id, view="Review"):
        self.page.goto(f"{self.url}/correct?dataset={dataset_id}&view={view}")
        return self.idle()

    def showing(self, image):
        expect(self.name).to_have_text(image.name.rpartition("/")[2])
        self.size = image.size
        return self.idle()

    def idle(self):
        """Waits until the server has answered and the answer has been drawn."""
        expect(self.page.locator(".editor")).to_have_attribute("aria-busy", "false")
        self.page.evaluate(
            "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
        )
        return self

    def button(self, name):
        return self.page.locator(".editor").get_by_role("button", name=name, exact=True)

    def at(self, x, y):
        """Where the centre of the image's pixel is in the window, while the image is fitted."""
        box = self.stage.bounding_box()
        scale = min(box["width"] / self.size[0], box["height"] / self.size[1])
        return (
            box["x"] + box["width"] / 2 + (x + 0.5 - self.size[0] / 2) * scale,
            box["y"] + box["height"] / 2 + (y + 0.5 - self.size[1] / 2) * scale,
        )

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        return self.idle()

    def drag(self, *points, button="left"):
        """Through places in the window."""
        self.page.mouse.move(*points[0])
        self.page.mouse.down(button=button)
        for point in points[1:]:
            self.page.mouse.move(*point)
        self.page.mouse.up(button=button)

    def stroke(self, *pixels, button="left"):
        """Through pixels of the fitted image."""
        self.drag(*(self.at(*pixel) for pixel in pixels), button=button)
        return self.idle()

    def save(self):
        self.press("Control+s")
        expect(self.status).to_have_text("Saved")

    def zoom(self):
        return int(re.sub(r"\D", "", self.page.locator(".editor .zoom").inner_text()))

    def screen(self):
        return np.asarray(PIL.Image.open(BytesIO(self.page.screenshot())).convert("RGB"))
