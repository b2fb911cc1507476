"""Datasets downloaded from the ISIC Archive, each image with its licence and attribution."""

from collections.abc import Mapping
from functools import partial

from ..errors import UserError
from ..progress import Progress, silent
from ..workspace import Workspace
from ..workspace.images import Facts
from .archive_client import ArchiveClient, ArchiveImage, Offline, Search
from .importing import Importer, Report
from .planning import Plan, Task
from .sources import Entry

DOWNLOADS_AT_ONCE = 4
STARTER_NAME = "ISIC starter set"
STARTER_DIAGNOSES = {
    "nevus": '"Nevus"',
    "melanoma": "Melanoma*",
    "basal cell carcinoma": '"Basal cell carcinoma"',
    "squamous cell carcinoma": '"Squamous cell carcinoma, NOS"',
    "seborrheic keratosis": '"Seborrheic keratosis"',
    "dermatofibroma": '"Dermatofibroma"',
}
STARTER_EACH = 10


def _fetch(
    importer: Importer,
    client: ArchiveClient,
    images: list[ArchiveImage],
    labels: Mapping[str, str | None],
    progress: Progress,
) -> Report:
    lost: list[ArchiveImage] = []

    def load(image: ArchiveImage) -> bytes:
        try:
            if len(lost) < 2 * DOWNLOADS_AT_ONCE:  # past that, the rest would only time out too
                return client.download(image)
        except Offline:
            lost.append(image)
        raise Offline

    had = {row["name"]: row for row in importer.earlier}
    tasks = []
    for image in images:
        name, metadata = f"{image.isic_id}.jpg", dict(image.facts)
        ids = metadata.pop("lesion_id", None), metadata.pop("patient_id", None)
        subject = had.get(name) or Entry(name, image.size, partial(load, image))
        tasks.append(Task(subject, Facts(labels[image.isic_id], None, *ids, metadata)))
    return importer.run(Plan(tasks), progress, DOWNLOADS_AT_ONCE)


def download(
    workspace: Workspace,
    name: str,
    search: Search,
    limit: int,
    label_column: str = "diagnosis_1",
    progress: Progress = silent,
) -> Report:
    """The first `limit` matches. Those that the dataset already has are not fetched again."""
    importer, client = Importer(workspace, name), ArchiveClient()
    progress(0, "Searching the ISIC Archive")
    images = client.search(search, limit)[1]
    if not images:
        raise UserError("No image in the ISIC Archive matches that search.")
    labels = {image.isic_id: image.facts.get(label_column) for image in images}
    if not any(labels.values()) and not label_column.startswith("diagnosis_"):
        fields = ", ".join(sorted({key for image in images for key in image.facts}))
        raise UserError(f"These images have no field named {label_column!r}. They have: {fields}.")
    return _fetch(importer, client, images, labels, progress)


def download_starter_set(workspace: Workspace, progress: Progress = silent) -> Report:
    """About 60 dermoscopic images in the public domain, across six diagnoses."""
    importer, client = Importer(workspace, STARTER_NAME), ArchiveClient()
    images, labels = [], {}
    for label, diagnosis in STARTER_DIAGNOSES.items():
        progress(0, f"Searching the ISIC Archive for {label}")
        query = f'copyright_license:"CC-0" AND image_type:dermoscopic AND diagnosis_3:{diagnosis}'
        for image in client.search(Search(query), STARTER_EACH)[1]:
            if image.facts.get("copyright_license") == "CC-0" and image.isic_id not in labels:
                images.append(image)
                labels[image.isic_id] = label
    return _fetch(importer, client, images, labels, progress)
