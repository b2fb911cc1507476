"""The pages in Chromium: the start, each change of page, and the main actions, idle and busy.

`python -m benchmarks.pages FOLDER` takes the folder that `benchmarks.commands` has filled.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Page, expect, sync_playwright

from core.datasets.samples import add_samples
from core.workflows.search_request import Request, launch
from core.workspace import Workspace
from core.workspace.runs import Run
from pages.widgets.intake import UPLOADS
from tests.browser.driver import Server, launch_chromium

from .commands import PHOTOS, photo
from .common import print_table

PAGES = (
    "Library",
    "Preprocess",
    "Segment",
    "Correct",
    "Train",
    "Runs",
    "Evaluate",
    "Swarm",
    "Examine",
)
# Each wait runs from the last input event until its condition has been painted.
STOPWATCH = """
for (const kind of ["click", "keyup", "change"])
  addEventListener(kind, () => (window.acted = performance.now()), true);
window.until = async (condition) => {
  const start = performance.now();
  while (!condition()) {
    if (performance.now() > start + 15000) throw Error(`Never true: ${condition}`);
    await new Promise(requestAnimationFrame);
  }
  return performance.now() - acted;
};
window.picture = (alt) => {
  const image = document.querySelector(`img[alt^="${alt}"]`);
  return image?.complete && image.src;
};
window.idle = () => document.querySelector("[data-test-script-state=notRunning]");
"""


def search_under_way(workspace: Workspace) -> Run:
    """One that fine-tunes, and so fills the cores. The app must be running."""
    run = launch(workspace, add_samples(workspace), Request.of("thorough", trials=200))
    while not workspace.runs.get(run.id).stage.startswith("Trial"):
        time.sleep(0.2)
    return run


def settled(page: Page) -> None:
    page.wait_for_timeout(400)
    page.wait_for_function("idle()")


def wait(page: Page, action: Callable[[], object], *conditions: str) -> list[float]:
    """Milliseconds from the action to each condition."""
    waits = ", ".join(f"until(() => {condition})" for condition in conditions)
    page.evaluate(f"() => void (window.waiting = Promise.all([{waits}]))")
    action()
    times = page.evaluate("waiting")
    settled(page)
    return times


def changed(page: Page, alt: str) -> str:
    page.wait_for_function(f'picture("{alt}")')  # or its arrival would pass for the change
    page.evaluate(f'() => void (window["{alt}"] = picture("{alt}"))')
    return f'picture("{alt}") && picture("{alt}") != window["{alt}"]'


def visit(page: Page, name: str) -> float:
    shown = f'document.querySelector("h1")?.innerText.trim() == "{name}" && idle()'
    return wait(page, page.get_by_role("link", name=name).click, shown)[0]


def tour(page: Page, rounds: int) -> list[int]:
    times = [[visit(page, name) for name in PAGES] for _ in range(rounds)]
    return [round(median(column)) for column in zip(*times, strict=True)]


def examine(page: Page, seed: int, size: tuple[int, int], folder: Path) -> list[float]:
    (path := folder / f"{seed}.jpg").write_bytes(photo(seed, size))
    conditions = changed(page, "The lesion"), changed(page, "Grad-CAM")
    return wait(page, lambda: page.locator("input[type=file]").set_input_files(path), *conditions)


def slide(page: Page, url: str, pipeline: str, slider: str) -> int:
    page.goto(f"{url}/preprocess?pipeline={pipeline}")
    handle = page.get_by_role("slider", name=slider)
    expect(page.get_by_text("Against the original")).to_be_visible()
    settled(page)
    nudge = lambda: handle.press("ArrowRight")  # noqa: E731
    return round(median(wait(page, nudge, changed(page, "Before and"))[0] for _ in range(5)))


def actions(page: Page, url: str, folder: Path) -> None:
    rows = []
    for number, (title, size) in enumerate(PHOTOS.items()):
        page.goto(url)
        expect(page.get_by_alt_text("Grad-CAM")).to_be_visible()
        settled(page)
        times = [examine(page, 100 + 10 * number + n, size, folder) for n in range(4)]
        where = page.url.partition("?")[2]
        sliders = [("gamma;hair-black-hat", "Gamma"), ("non-local-means", "Strength")]
        slides = [slide(page, url, f"{pipeline}&{where}", name) for pipeline, name in sliders]
        rows.append(
            [title, *(round(median(column)) for column in zip(*times, strict=True)), *slides]
        )
    print_table(
        ["Image, ms", "Outline", "All of Examine", "Gamma, then hair", "Non-local means"], rows
    )


def main_actions(page: Page, url: str, dataset_id: int) -> dict[str, int]:
    """Of the pages that `actions` and the editor's benchmark leave out."""

    def turns(selector: str) -> str:
        text = f"document.querySelector('{selector}')?.textContent"
        page.evaluate(f"() => void (window.before = {text})")
        return f"{text} && {text} != before && idle()"

    def role(kind: str, name: str) -> Callable[[], None]:
        return page.get_by_role(kind, name=name).first.click

    plots = "document.querySelectorAll('.js-plotly-plot .scatterlayer').length"
    slider = page.get_by_role("slider", name="Iterations")
    steps: dict[str, tuple[Callable[[], object], Callable[[], str]]] = {
        "library": (role("button", "Next page"), lambda: turns("[class*=st-key-tile_]")),
        "segment": (role("button", "Next image"), lambda: changed(page, "The image after")),
        "train": (page.get_by_text("Segmenter", exact=True).click, lambda: turns(".stColumn + *")),
        "runs?run=0": (role("tab", "Learning curves"), lambda: f"{plots} == 2"),
        "evaluate?model=+recorded": (role("tab", "Curves"), lambda: f"{plots} == 3"),
        "swarm": (lambda: slider.press("PageUp"), lambda: turns(".stMarkdown p:has(strong)")),
    }
    times = {}
    for address, (action, condition) in steps.items():
        page.goto(f"{url}/{address}{'&' if '?' in address else '?'}dataset={dataset_id}")
        page.get_by_role("heading").first.wait_for()
        settled(page)
        page.wait_for_timeout(2000)  # the last elements are drawn after the script has ended
        times[address.partition("?")[0].title()] = round(wait(page, action, condition())[0])
    return times


def main(folder: Path) -> None:
    workspace = Workspace(folder / "large" / "workspace")
    many = workspace.datasets.named("set")
    for uploads in (one for one in workspace.datasets.all() if one.name == UPLOADS):
        workspace.datasets.delete(uploads.id)  # an earlier run's
    samples, large, tours = add_samples(workspace), workspace.images.count(many.id), {}
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1366, "height": 768})
        page.add_init_script(STOPWATCH)
        expect.set_options(timeout=90_000)
        start = time.monotonic()
        with Server(workspace.folder, warm=True) as server:
            page.goto(f"{server.url}?dataset={samples.id}")
            for what in (
                page.get_by_role("heading"),
                *map(page.get_by_alt_text, ["The lesion", "Grad"]),
            ):
                what.first.wait_for()
                print(f"{time.monotonic() - start:.1f} s from launch (title, outline, heat map)")
            tour(page, 1)
            tours["60 images"] = tour(page, 3)
            actions(page, server.url, folder)
            acts = [main_actions(page, server.url, one.id) for one in (samples, many)]
            page.goto(f"{server.url}?dataset={many.id}")
            tour(page, 1)
            tours[f"{large:,} images"] = tour(page, 3)
            page.goto(f"{server.url}?dataset={samples.id}")
            run = search_under_way(workspace)
            tours["60, during a search"] = tour(page, 3)
            workspace.runs.cancel(run.id)
            print(
                f"The app holds {psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f} MB"
            )
    print_table(["Page change, ms", *tours], zip(PAGES, *tours.values(), strict=True))
    rows = [[name, *(times[name] for times in acts)] for name in acts[0]]
    print_table(["Main action, ms", *list(tours)[:2]], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder.resolve())
