"""How well each ABCD measurement tells melanoma from nevus, on ISIC 2017's expert masks."""

import csv

import numpy as np

from core.evaluation.losses import area_under_roc
from core.imaging.measurements import measure

from .common import DATA, isic2017, labelled, print_table


def main() -> None:
    with (DATA / "isic2017" / "ISIC-2017_Training_Part3_GroundTruth.csv").open() as sheet:
        rows = list(csv.reader(sheet))[1:]
    melanoma = {name: float(first) > 0 for name, first, keratosis in rows if not float(keratosis)}
    paths, signs, truth = [path for path in isic2017("train") if path.stem in melanoma], [], []
    for path, (image, mask) in zip(paths, labelled(paths), strict=True):
        if found := measure(image, mask):
            truth.append(melanoma[path.stem])
            signs.append(
                {
                    "Shape asymmetry": np.mean(found.shape_asymmetry),
                    "Colour asymmetry": np.mean(found.colour_asymmetry),
                    "Border irregularity": found.border_irregularity,
                    "Number of colours": len(found.colours),
                    "Diameter": found.diameter,
                    "Area": found.area,
                }
            )
    real, table = np.array(truth), []
    draws = np.random.default_rng(0).integers(len(real), size=(500, len(real)))
    for name in signs[0]:
        values = np.array([sign[name] for sign in signs])
        low, high = np.percentile([area_under_roc(real[d], values[d]) for d in draws], [2.5, 97.5])
        table.append([name, f"{area_under_roc(real, values):.2f} ({low:.2f}–{high:.2f})"])
    print(f"{real.sum()} melanomas and {(~real).sum()} nevi")
    print_table(["Measurement", "Area under the ROC curve"], table)


if __name__ == "__main__":
    main()
