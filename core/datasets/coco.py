"""COCO's JSON: outlines as polygons or run lengths, and a category for each."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
from pycocotools import mask as coco_masks

from ..errors import UserError
from ..imaging.arrays import Mask, Size
from ..imaging.reading import check_size
from ..workspace.images import ImageRecord
from .annotations import UNLABELLED, Annotation, class_named
from .sources import Entry

_MALFORMED = KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError


def _run_lengths(shape: Any, size: Size) -> Any:
    if isinstance(shape, dict):
        height, width = shape["size"]
        check_size((width, height))
        listed = isinstance(shape["counts"], list)
        if listed and sum(shape["counts"]) != width * height:
            raise ValueError("the run lengths do not fill the image")
        return coco_masks.frPyObjects(shape, height, width) if listed else shape
    # The rasteriser walks each edge in full, however far outside the image it goes.
    reach = 2 * max(size)
    polygons = [np.clip(points, -reach, reach).tolist() for points in shape if len(points) >= 6]
    if not polygons or not np.isfinite(np.concatenate(polygons)).all():
        raise ValueError("a polygon needs three points")
    return coco_masks.merge(coco_masks.frPyObjects(polygons, size[1], size[0]))


def _outline(
    image: dict[str, Any], shapes: list[Any], label: str | None
) -> tuple[Mask | None, str | None]:
    if not shapes:
        return None, label
    try:
        size = int(image["width"]), int(image["height"])
        check_size(size)
        masks = [coco_masks.decode(_run_lengths(shape, size)) for shape in shapes]
        return np.ascontiguousarray(np.any(masks, axis=0)), label
    except _MALFORMED as error:
        raise UserError(f"Its COCO outline is malformed ({error}).") from error


def read_coco(entry: Entry) -> Iterator[tuple[str, Annotation]]:
    """Each annotated image's name, and the union of its outlines."""
    try:
        document = json.loads(entry.read())
        categories = {c["id"]: str(c["name"]) for c in document.get("categories", [])}
        by_image = defaultdict(list)
        for annotation in document["annotations"]:
            by_image[annotation["image_id"]].append(annotation)
        for image in document["images"]:
            own = by_image[image["id"]]
            shapes = [found["segmentation"] for found in own if found.get("segmentation")]
            classes = {class_named(categories.get(found.get("category_id"), "")) for found in own}
            label = classes.pop() if len(classes) == 1 else None
            if own:
                name = str(image["file_name"])
                read = partial(_outline, image, shapes, label)
                yield name, Annotation(f"{entry.name}: {name}", read)
    except (*_MALFORMED, RecursionError) as error:
        raise UserError("It is not a COCO annotation file.") from error


class CocoWriter:
    NAME = "annotations.json"
    image_folder = "images"

    def __init__(self, labels: Sequence[str]) -> None:
        names = dict.fromkeys([*labels, UNLABELLED])
        self._categories = {name: number for number, name in enumerate(names, 1)}
        self._images: list[dict[str, Any]] = []
        self._annotations: list[dict[str, Any]] = []

    def mask_files(
        self, image: ImageRecord, path: str, mask: Mask | None
    ) -> list[tuple[str, bytes]]:
        self._images.append(
            {"id": image.id, "file_name": path, "width": image.width, "height": image.height}
        )
        if mask is not None:
            # Run lengths keep every pixel, which polygons cannot.
            runs = coco_masks.encode(np.asfortranarray(mask, np.uint8))
            self._annotations.append(
                {
                    "id": image.id,
                    "image_id": image.id,
                    "category_id": self._categories[image.label or UNLABELLED],
                    "segmentation": {"size": list(mask.shape), "counts": runs["counts"].decode()},
                    "area": int(coco_masks.area(runs)),
                    "bbox": coco_masks.toBbox(runs).tolist(),
                    "iscrowd": 0,
                    "attributes": {"mask_source": image.mask_source, "review": image.review},
                }
            )
        return []

    def last_files(self) -> list[tuple[str, bytes]]:
        document = {
            "info": {"description": "Exported from LesionLab"},
            "licenses": [],
            "categories": [{"id": n, "name": name} for name, n in self._categories.items()],
            "images": sorted(self._images, key=itemgetter("id")),
            "annotations": sorted(self._annotations, key=itemgetter("id")),
        }
        return [(self.NAME, json.dumps(document).encode())]
