"""Import speed against a plain Pillow loop, and time and memory as a dataset grows."""

import argparse
import os
import statistics
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import PIL.Image
from playwright.sync_api import sync_playwright

from core.datasets.duplicates import duplicate_groups
from core.datasets.importing import import_path
from core.imaging.arrays import fit_within
from core.imaging.fingerprints import words
from core.imaging.writing import jpeg_bytes, mask_png_bytes
from core.workspace import Workspace
from core.workspace.images import PREVIEW_SIDE
from tests.browser.driver import Server, launch_chromium

from .common import DATA, median_seconds, print_table

TILES = '[class*="st-key-tile_library"]'
# From the click until the last tile's name has changed and every thumbnail is decoded.
TIME_A_PAGE_TURN = f"""async () => {{
    const last = () => [...document.querySelectorAll('{TILES}')].at(-1);
    const loaded = () => [...document.querySelectorAll('{TILES} img')].every(i => i.complete);
    const before = last().textContent, start = performance.now();
    document.querySelector('[aria-label="Next page"]').click();
    while ([before, ''].includes(last().textContent) || !loaded())
        await new Promise(resume => setTimeout(resume, 5));
    return performance.now() - start;
}}"""


def against_pillow(repeats: int) -> None:
    rows = []
    for folder in DATA / "originals", DATA / "archive-export":
        paths = sorted(folder.glob("*.jpg"))

        def pillow(paths: list[Path] = paths) -> None:
            for path in paths:
                with PIL.Image.open(path) as image:
                    image.resize(fit_within(image.size, PREVIEW_SIDE))

        def ours(folder: Path = folder) -> None:
            with TemporaryDirectory() as scratch:
                import_path(Workspace(Path(scratch)), "set", folder)

        plain, whole = median_seconds(pillow, repeats), median_seconds(ours, repeats)
        rows.append([f"{folder.name} ({len(paths)})", plain, whole, f"{plain / whole:.1f}×"])
    print_table(["Full-size JPEGs", "Pillow open and resize, s", "Whole import, s", "Gain"], rows)


def generate(folder: Path, count: int) -> None:
    """Small pictures and a sheet. One in 10 has a mask, and one in 100 is a recompressed copy."""
    rng = np.random.default_rng(0)
    mask = mask_png_bytes(np.hypot(*np.ogrid[-24:24, -32:32]) < 15)
    rows = ["image,dx,lesion_id,age,sex"]
    for name in "images", "masks":
        (folder / name).mkdir(parents=True)
    for number in range(count):
        if copy := number % 100 == 99:
            number_of_picture = number - 1
        else:
            number_of_picture = number
            pixels = cv2.resize(rng.integers(256, size=(12, 16, 3), dtype=np.uint8), (64, 48))
        (folder / f"images/p{number:06}.jpg").write_bytes(jpeg_bytes(pixels, 75 if copy else 90))
        if number % 10 == 0:
            (folder / f"masks/p{number:06}.png").write_bytes(mask)
        lesion = number_of_picture // 2
        rows.append(f"p{number:06},class {lesion % 7},L{lesion},{lesion % 90},{'fm'[lesion % 2]}")
    (folder / "labels.csv").write_text("\n".join(rows))


def time_import(source: Path, workspace: Path) -> tuple[float, float]:
    """Seconds and peak megabytes of the whole command."""
    command = [sys.executable, "-m", "core.cli", "import", str(source), "--name=set"]
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([*command, f"--workspace={workspace}"], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, "the import failed"
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def time_duplicates(workspace: Workspace) -> tuple[float, float, int]:
    prints = words(b"".join(row[0] for row in workspace.images.columns(1, "fingerprint")))
    seconds = median_seconds(lambda: duplicate_groups(prints), 1)
    tracemalloc.start()
    groups = duplicate_groups(prints)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 2**20, int((np.bincount(groups) > 1).sum())


def time_pages(workspace: Workspace) -> list[float]:
    """Median milliseconds to turn a page in Chromium: unfiltered, by class, and by metadata too."""
    medians = []
    with Server(workspace.folder) as server, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1366, "height": 768})
        page.goto(f"{server.url}/library")
        for choices in {}, {"Class": "class 1"}, {"Metadata": "Sex", "Sex": "f"}:
            for label, option in choices.items():
                page.get_by_role("combobox", name=label).click()
                page.get_by_role("option", name=option, exact=True).click()
                page.locator("h1").click()
            page.locator(TILES).nth(14).wait_for()
            page.wait_for_timeout(3000)
            times = []
            for _ in range(5):
                times.append(page.evaluate(TIME_A_PAGE_TURN))
                page.wait_for_timeout(500)
            medians.append(statistics.median(times))
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000], help="2000 up")
    parser.add_argument("--repeats", type=int, default=5, help="of the comparison; 0 skips it")
    options = parser.parse_args()
    if options.repeats:
        against_pillow(options.repeats)
    rows = []
    for count in options.sizes:
        with TemporaryDirectory() as scratch:
            generate(source := Path(scratch, "source"), count)
            seconds, megabytes = time_import(source, Path(scratch, "workspace"))
            workspace = Workspace(Path(scratch, "workspace"))
            search, search_megabytes, groups = time_duplicates(workspace)
            pages = " / ".join(f"{median:.0f}" for median in time_pages(workspace))
            importing = f"{seconds:.1f} s, {megabytes:.0f} MB"
            searching = f"{search:.2f} s, {search_megabytes:.0f} MB"
            rows.append([f"{count:,}", importing, searching, f"{groups} of {count // 100}", pages])
    page_title = "Library page, ms (all / class / metadata)"
    print_table(["Images", "Import", "Duplicate search", "Groups found", page_title], rows)


if __name__ == "__main__":
    main()
