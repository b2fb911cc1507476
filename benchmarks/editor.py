"""The mask editor's responsiveness, timed inside Chromium, and its queue on a large dataset."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

from core.imaging.reading import read_image
from core.imaging.writing import jpeg_bytes
from core.workflows.review_sheets import describe_queue
from core.workflows.segmenting import propose_mask, store_proposal
from core.workspace import Workspace
from core.workspace.images import ImageRecord
from core.workspace.queue import QueueFilter
from tests.browser.driver import Server, launch_chromium
from tests.browser.editor import EditorPage

from .common import DATA, isic2017, median_seconds, print_table
from .pages import search_under_way

LOOK = 1000
"""Milliseconds spent on each image before accepting it: quicker than any real reviewer."""

# A wait runs from the input event until the frame that holds its result has been painted.
STOPWATCH = """
window.waits = [];
let started;
const start = (event) => (started = event.timeStamp);
addEventListener("pointerup", start, true);
addEventListener("keydown", start, true);
const put = CanvasRenderingContext2D.prototype.putImageData;
CanvasRenderingContext2D.prototype.putImageData = function (...values) {
  put.apply(this, values);
  if (!started || this.canvas.closest(".editor")?.ariaBusy !== "false") return;
  const from = started;
  started = null;
  setTimeout(() => waits.push(performance.now() - from));
};
"""
# Moves the pressed pointer once a frame, since Playwright's own moves wait on round trips.
SCRIBBLE = """async (stage, [x, y, frames]) => {
  const times = [];
  for (let i = 0; i < frames; i++) {
    times.push(await new Promise(requestAnimationFrame));
    const at = { clientX: x + 250 * Math.sin(i / 17), clientY: y + 200 * Math.sin(i / 11) };
    stage.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, ...at }));
  }
  return times;
}"""


def proposed(workspace: Workspace, name: str, photo: Path, count: int) -> list[ImageRecord]:
    """Copies of one photo, each a little different so that no cache can serve the next."""
    dataset, pixels = workspace.datasets.ensure(name), read_image(photo)[0].copy()
    for number in range(count):
        pixels[:8, :8] = 0
        pixels[:8, :8].flat[: 3 * (number + 1)] = 255
        image = workspace.images.add(dataset.id, f"{number}.jpg", jpeg_bytes(pixels))
        store_proposal(workspace, image, propose_mask(workspace, image, "unet"))
    return workspace.images.of(dataset.id)


def percentiles(editor: EditorPage) -> str:
    editor.page.wait_for_timeout(100)
    waits = editor.page.evaluate("waits.splice(0)")
    return "{:.0f} / {:.0f}".format(*np.percentile(waits, [50, 95]))


def measure(editor: EditorPage, images: list[ImageRecord], clicks: int) -> list[str]:
    page, size = editor.page, images[0].size
    editor.open(images[0])
    page.wait_for_timeout(3 * LOOK)
    rng = np.random.default_rng(0)
    for number in range(clicks):
        place = editor.at(*rng.uniform(0.2, 0.8, 2) * size)
        page.mouse.click(*place, button="right" if number % 2 else "left")
        page.wait_for_function(f"waits.length > {number}", polling=250)
    click_waits = percentiles(editor)

    editor.press("b")
    centre = editor.at(size[0] / 2, size[1] / 2)
    page.mouse.move(*centre)
    page.mouse.down()
    frames = np.diff(editor.stage.evaluate(SCRIBBLE, [*centre, 300]))
    page.mouse.up()
    editor.idle().save()
    page.wait_for_timeout(LOOK)
    page.evaluate("waits.length = 0")

    for number in range(len(images) - 1):
        page.keyboard.press("Enter")
        page.wait_for_function(f"waits.length > {number}", polling=250)
        page.wait_for_timeout(LOOK)
    expect(page.get_by_text(f"{len(images) - 1} of {len(images)} done")).to_be_visible()
    return ["{}×{}".format(*size), click_waits, f"{1000 / frames.mean():.1f}", percentiles(editor)]


def queue_rows(workspace: Workspace, count: int) -> list[list[str]]:
    dataset = workspace.datasets.ensure("many")
    stored = workspace.images.store(isic2017("train")[0].read_bytes())
    rng = np.random.default_rng(0)
    with workspace.transaction():
        ids = [workspace.images.insert(dataset.id, f"{n}.jpg", stored)[0] for n in range(count)]
        states = rng.choice(["pending", "accepted"], count).tolist()
        workspace.images.update(
            ["queue_rank", "review", "mask_source"],
            zip(rng.random(count).tolist(), states, states, ids, strict=True),
        )
    filters = {
        "To review": QueueFilter(dataset.id),
        "Flagged (none are)": QueueFilter(dataset.id, "flagged"),
        "By name": QueueFilter(dataset.id, text="999"),
        "Second reading": QueueFilter(dataset.id, reader="Ben"),
    }

    def row(title: str, where: QueueFilter) -> list[str]:
        step = median_seconds(lambda: workspace.masks.queue.following(where, ids[0], 1), 5)
        panel = median_seconds(lambda: describe_queue(workspace, where, ids[0]), 5)
        return [title, f"{step * 1000:.1f}", f"{panel * 1000:.1f}"]

    return [row(*item) for item in filters.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clicks", type=int, default=60)
    parser.add_argument("--images", type=int, default=21, help="to accept in turn, of each size")
    parser.add_argument("--queue", type=int, default=100_000, help="images in the large dataset")
    options = parser.parse_args()
    expect.set_options(timeout=60_000)
    photos = isic2017("train")[0], DATA / "archive-export" / "ISIC_6577087.jpg"
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder) / "workspace")
        idle, busy = (
            [proposed(workspace, f"{when} {photo.stem}", photo, options.images) for photo in photos]
            for when in ("idle", "busy")
        )
        with Server(workspace.folder) as server, sync_playwright() as playwright:
            page = launch_chromium(playwright).new_page(viewport={"width": 1366, "height": 768})
            page.add_init_script(STOPWATCH)
            editor = EditorPage(page, server.url)
            rows = [["Idle", *measure(editor, images, options.clicks)] for images in idle]
            search_under_way(workspace)
            rows += [["Searching", *measure(editor, images, options.clicks)] for images in busy]
        waits = "ms (median / 95th percentile)"
        header = "Machine", "Image", f"Click to outline, {waits}", "Frames a second, drawing"
        print_table([*header, f"Accept to next image, {waits}"], rows)
        header = f"Queue of {options.queue:,}", "Next image, ms", "Progress and list, ms"
        print_table(header, queue_rows(workspace, options.queue))


if __name__ == "__main__":
    main()
