import pytest

from core.datasets.samples import sample_files
from core.errors import UserError
from core.progress import silent
from core.workflows import prefetching, room
from core.workflows.room import Room


def test_a_visitors_space_is_limited_and_wiped_when_they_have_gone(tmp_path, monkeypatch):
    hall = Room(tmp_path)
    gone, staying = hall.admit("a"), hall.admit("b")
    for guest in gone, staying:
        guest.add_image("Uploads", "../../up.jpg", sample_files(0)[0][1])
    assert [image.name for image in gone.workspace.images.of(1)] == ["up.jpg"]
    gone.last_seen -= room.IDLE_SECONDS
    assert hall.wipe() == 1 and [path.name for path in tmp_path.iterdir()] == ["b"]

    monkeypatch.setattr(room, "SPACE_MB", 0.01)
    with pytest.raises(UserError, match="used up"):
        staying.add_image("Uploads", *sample_files(1)[0])
    monkeypatch.setattr(room, "MOST_VISITORS", 1)
    with pytest.raises(UserError, match="full"):
        hall.admit("c")


def test_prefetch_says_what_is_missing_and_leaves_something_to_show(workspace, monkeypatch):
    def offline(*arguments):
        raise UserError("The ISIC Archive cannot be reached.")

    monkeypatch.setattr(prefetching, "download_starter_set", offline)
    report = prefetching.prefetch(workspace, ["mobilenetv2"], silent)
    assert not report["ready"] and "cannot be reached" in report["missing"][0]["reason"]
    assert report["present"] == ["MobileNetV2's weights", "Synthetic samples"]
