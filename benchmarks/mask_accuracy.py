"""Each method's masks against experts', and how steady the shipped U-Net is."""

import hashlib
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import spearmanr

from core.datasets.sheets import read_table
from core.evaluation.mask_scores import jaccard, score_mask, summarise
from core.imaging.arrays import Image, Mask, as_bytes, resize, resize_mask, size_of
from core.imaging.reading import read_image
from core.imaging.writing import jpeg_bytes
from core.segmentation import hmb_mas
from core.segmentation.unet import Segmenter
from core.workspace.images import PREVIEW_SIDE

from .common import DATA, isic2017, labelled, print_table, shipped_unet

unet = Segmenter(shipped_unet())


def ham10000_test() -> list[Path]:
    table = read_table(DATA / "ham10000" / "HAM10000_metadata.csv")
    return [
        DATA / "ham10000" / "images" / f"{image}.jpg"
        for image, lesion in zip(table.image_id, table.lesion_id, strict=True)
        if int(hashlib.sha256(lesion.encode()).hexdigest(), 16) % 5 == 0
    ]


def accuracy(title: str, paths: list[Path]) -> None:
    scores = {"U-Net": [], "HMB-MAS": [], "HMB-MAS refined": []}
    confidences = []
    for image, truth in labelled(paths):
        prediction = unet(image)
        confidences.append(prediction.confidence)
        masks = {"U-Net": prediction.mask(size_of(image))}
        for settings in hmb_mas.PUBLISHED, hmb_mas.REFINED:
            outcome = hmb_mas.segment(image, settings)
            failed = outcome.failure is not None
            masks[settings.name] = None if failed else resize_mask(outcome.region, size_of(image))
        for name, mask in masks.items():  # as `segment` and then `score` would
            fitted = None if mask is None else resize_mask(mask, size_of(truth))
            scores[name].append(score_mask(fitted, truth))
    keys = ["jaccard", "dice", "thresholded_jaccard", "sensitivity", "specificity", "hd95"]
    rows = []
    for name, scored in scores.items():
        summary = summarise(scored)
        interval = "{:.3f}–{:.3f}".format(*summary["jaccard_interval"])
        rows.append([name, interval, *(summary[key] for key in keys)])
    print_table([f"{title}, n = {len(paths)}", "Jaccard's interval", *keys], rows)
    real = [score.jaccard for score in scores["U-Net"]]
    print(f"Rank correlation of confidence and Jaccard: {spearmanr(confidences, real)[0]:.3f}")
    print(f"Mean confidence: {np.mean(confidences):.3f}")
    print("Worst 20:", *(paths[index].stem for index in np.argsort(real)[:20]), "\n")


def steadiness() -> None:
    """The same lesion, presented in other ways, against its mask from the full-size file."""
    size, rows = (512, 384), {}
    for path in sorted((DATA / "archive-export").glob("*.jpg")):
        full = read_image(path)[0]
        preview = read_image(path, PREVIEW_SIDE)[0]
        variants = {
            "Shrunk to 256×192, as a JPEG": read_image(jpeg_bytes(resize(full, (256, 192)), 75))[0],
            "Recompressed at quality 50": read_image(jpeg_bytes(full, 50), PREVIEW_SIDE)[0],
        }
        masks = {name: unet(image).mask(size) for name, image in variants.items()}
        masks["Mirrored"] = unet(preview[:, ::-1]).mask(size)[:, ::-1]
        masks["Upside down"] = unet(preview[::-1]).mask(size)[::-1]
        masks["Turned a quarter"] = np.rot90(unet(np.rot90(preview)).mask(size[::-1]), -1)
        own = unet(preview).mask(size)
        for name, mask in masks.items():
            rows.setdefault(name, []).append(jaccard(mask, own))
    print_table(
        ["Same lesion", "Mean", "Least"], [[n, np.mean(v), min(v)] for n, v in rows.items()]
    )


def vignetted(image: Image, truth: Mask) -> tuple[Image, Mask]:
    y, x = np.mgrid[-96:96, -128:128]
    light = np.clip((115 - np.hypot(x, y)) / 8, 0, 1)
    return (image * light[..., None]).astype(np.uint8), truth & (light > 0.5)


def filling(image: Image, truth: Mask) -> tuple[Image, Mask]:
    x, y, width, height = cv2.boundingRect(as_bytes(truth))
    return image[y : y + height, x : x + width], truth[y : y + height, x : x + width]


def hard_cases() -> None:
    pairs = list(labelled(isic2017("test")))
    cases = {
        "With a drawn black vignette": [vignetted(*pair) for pair in pairs],
        "Cropped to the lesion's box, where it covers 20% or more": [
            filling(*pair) for pair in pairs if pair[1].mean() >= 0.2
        ],
    }
    rows = [
        [name, len(case), np.mean([jaccard(unet(i).mask(size_of(t)), t) for i, t in case])]
        for name, case in cases.items()
    ]
    print_table(["ISIC 2017 test", "n", "Jaccard"], rows)


if __name__ == "__main__":
    accuracy("ISIC 2017 test", isic2017("test"))
    accuracy("HAM10000 test lesions", ham10000_test())
    steadiness()
    hard_cases()
