"""Click correction against OpenCV's GrabCut: the same start, and the same simulated user."""

import argparse
import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from core.evaluation.mask_scores import jaccard
from core.imaging.arrays import Image, Mask, as_bytes, size_of
from core.imaging.run_lengths import RunLengths
from core.segmentation.clicks import Click, apply_click
from core.segmentation.simulated_clicks import simulated_click
from core.segmentation.unet import Segmenter

from .common import isic2017, labelled, print_table, shipped_unet

GOAL, MOST_CLICKS = 0.85, 20
type Corrector = Callable[[Image, Mask, list[Click]], Mask]


def lesionlab(image: Image, mask: Mask, clicks: list[Click]) -> Mask:
    return apply_click(image, RunLengths.encode(mask), clicks).decode()


def grab_cut(radius: int, local: bool) -> Corrector:
    """Clicks are sure discs. `local` keeps only the change at the click, as LesionLab does."""

    def correct(image: Image, mask: Mask, clicks: list[Click]) -> Mask:
        labels = np.where(mask, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
        for click in clicks:
            cv2.circle(labels, (click.x, click.y), radius, int(click.inside), -1)
        if 5 < np.count_nonzero(labels & 1) < labels.size - 5:
            cv2.setRNGSeed(0)
            cv2.grabCut(image, labels, None, None, None, 1, cv2.GC_INIT_WITH_MASK)
        result = labels & 1 > 0
        if not local:
            return result
        _, regions = cv2.connectedComponents(as_bytes((result != mask) & (result == click.inside)))
        return np.where((regions == regions[click.y, click.x]) & (regions > 0), result, mask)

    return correct


def session(correct: Corrector, image: Image, truth: Mask, mask: Mask) -> list[float]:
    """Jaccard at the start and after 1, 3 and 5 clicks, then the clicks that the goal took."""
    clicks, scores = [], [jaccard(mask, truth)]
    while len(scores) <= 5 or (max(scores) < GOAL and len(scores) <= MOST_CLICKS):
        if click := simulated_click(mask, truth):
            clicks.append(click)
            mask = correct(image, mask, clicks)
        scores.append(jaccard(mask, truth))
    needed = next((count for count, score in enumerate(scores) if score >= GOAL), MOST_CLICKS)
    return [scores[0], scores[1], scores[3], scores[5], needed]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", action="store_true", help="try GrabCut's settings on validation")
    if parser.parse_args().tune:
        paths, grid = isic2017("val")[::3], itertools.product([3, 5, 8], [False, True])
        ways = {f"GrabCut {settings}": grab_cut(*settings) for settings in grid}
    else:
        # On validation, 3 needed the fewest clicks and 8 scored best after five.
        best = {f"GrabCut, radius {radius}": grab_cut(radius, True) for radius in (3, 8)}
        paths, ways = isic2017("test"), {"LesionLab": lesionlab} | best
    unet = Segmenter(shipped_unet())
    images, truths = zip(*labelled(paths), strict=True)
    starts = [unet(image).mask(size_of(image)) for image in images]
    with ThreadPoolExecutor(2) as pool:
        rows = [
            [name, *np.mean([*pool.map(session, itertools.repeat(way), images, truths, starts)], 0)]
            for name, way in ways.items()
        ]
    print_table([f"n = {len(paths)}", "Start", "1 click", "3", "5", f"Clicks to {GOAL}"], rows)
