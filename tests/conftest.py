import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from core.imaging.synthetic import synthetic_lesion
from core.imaging.writing import jpeg_bytes
from core.paths import ROOT
from core.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("LESIONLAB_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not (folder / "isic2017").is_dir():
        unavailable("No real images: set LESIONLAB_DATA (see docs/development.md)")
    return folder


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def add_synthetic(workspace):
    """Fills a dataset with labelled synthetic lesions, split 60/20/20, and returns it."""

    def add(count=10, name="toy", masks=True, size=(160, 120), first_seed=0):
        dataset = workspace.datasets.ensure(name, synthetic=True)
        for seed in range(first_seed, first_seed + count):
            lesion = synthetic_lesion(seed, size)
            split = ["train", "train", "train", "val", "test"][seed % 5]
            data = jpeg_bytes(lesion.image)
            image = workspace.images.add(dataset.id, f"{seed}.jpg", data, lesion.label, split)
            if masks:
                workspace.masks.add(image.id, lesion.mask, "reference", "synthetic")
        return dataset

    return add


class CommandLine:
    """Runs the real command in its own process, on the test's workspace."""

    def __init__(self, folder):
        self.environment = {**os.environ, "LESIONLAB_WORKSPACE": str(folder)}

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "core.cli", *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen(command, cwd=ROOT, env=self.environment, text=True, **options)

    def __call__(self, *arguments):
        """The JSON that a successful command prints."""
        process = self.start(*arguments, "--json")
        output, errors = process.communicate()
        assert process.returncode == 0, errors
        return json.loads(output)

    def fails(self, *arguments):
        """The last line that a refused command prints."""
        process = self.start(*arguments)
        _, errors = process.communicate()
        assert process.returncode in (1, 2), errors
        assert "Traceback" not in errors, errors
        return errors.strip().splitlines()[-1]


@pytest.fixture
def lesionlab(workspace):
    return CommandLine(workspace.folder)
