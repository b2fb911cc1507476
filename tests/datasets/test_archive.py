import socket

import pytest
import urllib3

from core.datasets.archive import download, download_starter_set
from core.datasets.archive_client import ArchiveClient, Search
from core.errors import UserError
from tests.datasets.archive_server import Archive
from tests.datasets.files import photo

SEARCH = "/api/v2/images/search/"


@pytest.fixture(autouse=True)
def archive(monkeypatch, lesionlab):
    with Archive() as server:
        lesionlab.environment["LESIONLAB_ISIC_URL"] = f"{server.url}/api/v2/"
        monkeypatch.setenv("LESIONLAB_ISIC_URL", f"{server.url}/api/v2/")
        yield server


def test_a_download_outlasts_paging_limits_and_cuts(workspace, archive, monkeypatch):
    waits = []
    monkeypatch.setattr(urllib3.util.retry.time, "sleep", waits.append)
    archive.faults = {SEARCH: [429, "cut"], "/files/3": ["cut", 503, "cut"], "/files/7": [404]}
    report = download(workspace, "set", Search(), 120)
    assert 1 in waits
    assert (report.added, [s.file for s in report.skipped]) == (119, ["ISIC_0000007.jpg"])
    images = workspace.images.of(report.dataset.id)
    assert workspace.images.original(images[3]) == photo(3)
    assert (images[4].label, images[4].lesion_id) == ("Benign", "IL_2")
    assert (
        images[4].metadata.items()
        >= {"copyright_license": "CC-BY", "attribution": "Clinic 1"}.items()
    )
    assert "SIGNED" not in repr(images)

    archive.requests.clear()
    assert download(workspace, "set", Search(), 120).added == 1
    assert archive.requests == [SEARCH, SEARCH, "/files/7"]


def test_the_starter_set_is_public_domain_and_varied(workspace):
    images = workspace.images.of(download_starter_set(workspace).dataset.id)
    assert len(images) == 60 and len({image.label for image in images}) == 6
    assert {image.metadata["copyright_license"] for image in images} == {"CC-0"}


def test_prefetch_readies_the_machine(lesionlab):
    report = lesionlab("prefetch")
    assert report["ready"] and report["present"] == ["ConvNeXt-Pico's weights", "60 starter images"]


def test_answers_that_cannot_be_trusted_are_refused(archive):
    with Archive() as other:
        archive.next_site = other.url
        with pytest.raises(UserError, match="another site"):
            ArchiveClient().search(Search(), 150)
        assert not other.requests
    archive.records[0]["isic_id"] = "../ISIC_0000000"
    with pytest.raises(UserError, match="seven digits"):
        ArchiveClient().search(Search(), 5)


def test_the_command_line(lesionlab):
    found = lesionlab("archive", "search", "diagnosis_3:Melanoma*", "--limit", 2)
    assert (found["count"], [i["image"] for i in found["images"]]) == (
        25,
        ["ISIC_0000001", "ISIC_0000007"],
    )
    result = lesionlab("archive", "download", "--limit", 2, "--label-column", "diagnosis_3")
    assert result["classes"] == {"Nevus": 1, "Melanoma in situ": 1}
    assert "did not understand" in lesionlab.fails("archive", "search", "nonsense")


def test_offline_offers_the_synthetic_set(lesionlab):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        lesionlab.environment["LESIONLAB_ISIC_URL"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        message = lesionlab.fails("archive", "starter")
    assert "offline" in message and "lesionlab samples" in message
    result = lesionlab("samples")
    assert (result["images"], result["masks"], result["synthetic"]) == (60, 60, True)
