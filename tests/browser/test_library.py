import zipfile

import pytest
from playwright.sync_api import expect

from core.datasets.importing import import_uploads
from core.workspace import Workspace
from tests.browser.driver import Server
from tests.datasets.archive_server import Archive
from tests.datasets.files import mask, photo, write, zipped

MARKUP = "<b>x</b> **y** :red[z]"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("library") / "workspace")
    with Archive() as archive, pytest.MonkeyPatch.context() as patch:
        patch.setenv("LESIONLAB_ISIC_URL", f"{archive.url}/api/v2/")
        with Server(workspace.folder) as server:
            yield server, workspace, archive


@pytest.fixture
def library(app, page):
    """Opens the page on an emptied workspace, holding a dataset of `files` if there are any."""
    server, workspace, _ = app

    def open_with(files=None):
        for dataset in workspace.datasets.all():
            workspace.datasets.delete(dataset.id)
        if files:
            import_uploads(workspace, "Clinic", [("x.zip", zipped(files))])
        page.goto(f"{server.url}/library")
        return workspace

    return open_with


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    page.locator("h1").click()  # not by role: an open list hides the page from those


def thumbnails(page):
    return page.locator('[class*="st-key-tile_library"] img')


def test_an_upload_asks_about_its_sheet_and_ends_with_a_report(page, library, tmp_path):
    library()
    sheet = f"image,first,second\na,{MARKUP},p\nb,nevus,q\ngone,nevus,p"
    files = {
        "a.jpg": photo(0),
        "a_mask.png": mask(0),
        "b.jpg": photo(1),
        "c.jpg": "?",
        "l.csv": sheet,
    }
    page.locator("input[type=file]").set_input_files(
        write(tmp_path, {"Clinic.zip": zipped(files)}) / "Clinic.zip"
    )
    expect(page.get_by_role("button", name="Remove Clinic.zip")).to_be_visible()
    press(page, "Import")
    expect(page.get_by_text("Which column of l.csv holds the class?")).to_be_visible()
    press(page, "Import")
    expect(page.get_by_text("2 images and 1 mask came in.")).to_be_visible()
    expect(page.get_by_text("Skipped (1)")).to_be_visible()
    expect(page.get_by_text("Labels that found no image (1)")).to_be_visible()
    expect(thumbnails(page)).to_have_count(2)
    assert page.locator(".st-key-open--0").inner_text().replace("\u2060", "").endswith(MARKUP)


def test_browsing_filtering_and_relabelling(page, library):
    rows = "".join(f"\n{n},{['nevus', 'melanoma'][n % 5 == 0]},{'fm'[n % 2]}" for n in range(25))
    workspace = library(
        {f"{n}.jpg": photo(n) for n in range(25)} | {"l.csv": "image,dx,sex" + rows}
    )
    expect(thumbnails(page)).to_have_count(15)
    press(page, "Page 2")
    expect(thumbnails(page)).to_have_count(10)
    choose(page, "Class", "melanoma")
    expect(page.get_by_text("5 of 25 images")).to_be_visible()
    choose(page, "Metadata", "Sex")
    choose(page, "Sex", "m")
    expect(thumbnails(page)).to_have_count(2)
    thumbnails(page).first.click(force=True)
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("combobox", name="Class").click()
    page.get_by_role("option", name="nevus").click()
    press(dialog, "Save class")
    expect(thumbnails(page)).to_have_count(1)
    press(page, "Relabel these")
    dialog.get_by_role("combobox", name="Class").fill("other")
    page.keyboard.press("Enter")
    press(dialog, "Relabel 1 image")
    expect(page.get_by_text("No image passes these filters.")).to_be_visible()
    labels = {i.stem: i.label for i in workspace.images.of(workspace.datasets.named("Clinic").id)}
    assert (labels["5"], labels["15"], labels["10"]) == ("nevus", "other", "melanoma")


def test_leaks_export_rename_and_delete(page, library):
    workspace = library(
        {"train/a/1.jpg": photo(0), "train/b/2.jpg": photo(1), "test/a/3.jpg": photo(0)}
    )
    page.get_by_role("tab", name="Classes and split").click()
    expect(page.get_by_text("The split leaks.")).to_be_visible()
    expect(thumbnails(page)).to_have_count(1)
    page.get_by_role("tab", name="Duplicates").click()
    expect(thumbnails(page)).to_have_count(2)
    page.get_by_role("tab", name="Export").click()
    press(page, "Prepare the zip")
    with page.expect_download() as download:
        press(page, "Download 0.0 MB")
    assert len(zipfile.ZipFile(download.value.path()).namelist()) == 4

    dialog = page.get_by_role("dialog")
    press(page, "Rename")
    dialog.get_by_label("New name").fill(MARKUP)
    press(dialog, "Rename")
    expect(dialog).to_have_count(0)
    press(page, "Delete")
    expect(dialog).to_contain_text("<b>x</b> **y**")
    assert [dataset.name for dataset in workspace.datasets.all()] == [MARKUP]
    press(dialog, "Delete for good")
    expect(page.get_by_text("There are no images yet.")).to_be_visible()
    assert not list(workspace.files.folder.glob("*/*"))


def test_a_path_the_archive_and_the_samples(page, library, app, tmp_path):
    archive = app[2]
    library()
    page.get_by_text("Path on this computer").click()
    page.get_by_label("Folder or zip").fill(str(write(tmp_path / "Mine", {"a.jpg": photo(0)})))
    press(page, "Import")
    expect(thumbnails(page)).to_have_count(1)

    page.get_by_role("tab", name="Add images").click()
    page.get_by_text("Search the ISIC Archive").click()
    expect(page.get_by_label("Collections")).to_be_visible()
    assert not archive.requests
    page.get_by_role("button", name="Search", exact=True).click()
    expect(page.get_by_text("25 images match")).to_be_visible()
    page.get_by_role("button", name="Download", exact=True).click()
    expect(page.get_by_text("25 images and 0 masks came in.")).to_be_visible()
    page.get_by_role("tab", name="Add images").click()
    press(page, "Download the starter set")
    expect(page.get_by_text("60 images and 0 masks came in.")).to_be_visible()

    archive.__exit__()
    page.get_by_role("tab", name="Add images").click()
    press(page, "Download the starter set")
    expect(page.get_by_text("Is this computer offline?")).to_be_visible()
    press(page, "Try synthetic samples")
    expect(page.get_by_text("60 images, 60 with masks")).to_be_visible()
