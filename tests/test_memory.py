from core.memory import forget_pixels
from core.workflows.preprocessing import source_of


def test_forgotten_pixels_are_read_again(workspace, add_synthetic, monkeypatch):
    image, read, reads = workspace.images.of(add_synthetic(1).id)[0], workspace.images.pixels, []
    monkeypatch.setattr(workspace.images, "pixels", lambda *a: reads.append(a) or read(*a))
    for expected in 1, 2:
        source_of(workspace, image, 320, {})
        source_of(workspace, image, 320, {})
        assert len(reads) == expected
        forget_pixels()
