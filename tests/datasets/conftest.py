from itertools import count

import pytest

from core.datasets.importing import import_path
from tests.datasets.files import write


@pytest.fixture
def bring(workspace, tmp_path):
    """Imports files from a new folder, and gives the report and the dataset's images by name."""
    numbers = count()

    def run(files, name="set", **options):
        folder = write(tmp_path / f"source {next(numbers)}", files)
        report = import_path(workspace, name, folder, **options)
        images = workspace.images.of(report.dataset.id) if report.dataset else []
        return report, {image.name: image for image in images}

    return run
