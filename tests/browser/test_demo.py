import http.client
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from core.imaging.synthetic import synthetic_lesion
from core.imaging.writing import jpeg_bytes
from tests.browser.driver import Server, pick
from tests.colour_classifier import add_tinted

SOCKET = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
SOCKET["Sec-WebSocket-Key"] = "MDEyMzQ1Njc4OWFiY2RlZg=="
OUTLINE = "The lesion's outline"


@pytest.fixture
def arrive(browser):
    """Opens an address in a browser that has no cookies."""
    contexts = []

    def open_page(address):
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 768}))
        page = contexts[-1].new_page()
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()


def status(server, path, page=None, method="GET", **headers):
    cookies = page.context.cookies() if page else []
    headers["Cookie"] = "; ".join(f"{one['name']}={one['value']}" for one in cookies)
    connection = http.client.HTTPConnection("localhost", server.port)
    connection.request(method, path, headers=headers)
    return connection.getresponse().status


def examine(page, name, seed):
    """Gives the path of the outlined picture."""
    file = {
        "name": name,
        "mimeType": "image/jpeg",
        "buffer": jpeg_bytes(synthetic_lesion(seed).image),
    }
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_role("button", name="Printable report")).to_be_visible(timeout=90_000)
    return urlsplit(page.get_by_alt_text(OUTLINE).evaluate("image => image.src")).path


def test_a_shared_app_refuses_everything_without_its_secret(workspace, arrive):
    add_tinted(workspace, 2)
    with Server(workspace.folder, options=["--share"]) as server:
        owner = arrive(server.secret_link)
        expect(owner.get_by_alt_text(OUTLINE)).to_be_visible()
        assert "token" not in owner.url
        picture = urlsplit(owner.get_by_alt_text(OUTLINE).evaluate("image => image.src")).path
        for path in "/", "/library", picture, "/editor/images/1":
            assert (status(server, path), status(server, path, owner)) == (403, 200)
        assert status(server, "/?token=guess") == status(server, "/?token=%C3%A9") == 403
        assert status(server, "/_stcore/upload_file/a/b", method="PUT") == 403
        assert status(server, "/_stcore/stream", **SOCKET) == 403
        assert status(server, "/_stcore/stream", owner, **SOCKET) == 101
        by_network = {"Host": "laptop.example:8501", "Origin": "http://laptop.example:8501"}
        assert status(server, "/_stcore/stream", owner, **by_network, **SOCKET) == 101
        assert (
            status(server, "/_stcore/stream", owner, Origin="http://other.example", **SOCKET) == 403
        )


def test_a_demos_visitors_see_only_their_own_and_what_is_published(
    workspace, add_synthetic, arrive
):
    shown, private = add_synthetic(2, "on show", first_seed=7), add_synthetic(2, "patients")
    for dataset in shown, private:
        rules = {"method": "hmb-mas", "model": None, "rules": None}
        with workspace.transaction():
            run = workspace.runs.submit("propose", f"Masks for {dataset.name}", dataset.id, rules)
            workspace.runs.end(run.id, "finished")
    with Server(workspace.folder, options=["--demo"]) as server:
        owner, first, second = arrive(server.secret_link), arrive(server.url), arrive(server.url)
        expect(owner.get_by_alt_text(OUTLINE)).to_be_visible()
        owners = urlsplit(owner.get_by_alt_text(OUTLINE).evaluate("image => image.src")).path
        expect(second.get_by_text("Nobody else sees it")).to_be_visible()
        theirs = examine(first, "first.jpg", 40)
        assert [status(server, theirs, page) for page in (first, second, None)] == [200, 403, 403]
        assert status(server, owners, first) == status(server, "/_stcore/metrics", first) == 403
        assert status(server, "/editor/images/1", second) == 404
        assert status(server, "/editor/images/2", first) == 404
        large = {"Content-Length": "30000000"}
        assert status(server, "/_stcore/upload_file/a/b", first, "PUT", **large) == 413
        assert len(workspace.datasets.all()) == 2

        examine(second, "second.jpg", 42)
        sheets = [p.request.get(f"{server.url}/editor/images/1").json() for p in (first, second)]
        assert [sheet["name"] for sheet in sheets] == ["first.jpg", "second.jpg"]
        previews = [
            page.request.get(f"{server.url}/editor/images/1/picture?preview=1&file={sheet['file']}")
            for page, sheet in zip((first, second), sheets, strict=True)
        ]
        assert all(one.ok for one in previews) and previews[0].body() != previews[1].body()
        first.get_by_role("button", name="Correct the mask").click()
        expect(first.locator("canvas").first).to_be_visible()
        for path in "library", "train", "present":
            second.goto(f"{server.url}/{path}")
            expect(second.get_by_text("Page not found")).to_be_visible()
        second.goto(f"{server.url}/runs?run=1")
        expect(second.get_by_text("A real search that ships")).to_be_visible()

        owner.get_by_role("link", name="Present").click()
        expect(owner.get_by_alt_text("A QR code for http://")).to_be_visible()
        owner.get_by_text("Publish a dataset").click()
        owner.wait_for_timeout(1000)  # the list would close as the panel opens
        pick(owner, "On show to the room", "on show")
        owner.wait_for_timeout(500)
        second.goto(f"{server.url}/runs?run=2")
        expect(second.get_by_role("combobox", name="Run")).to_have_value("1. Masks for on show")
        expect(second.get_by_text("Log", exact=True)).to_be_hidden()
        second.get_by_role("link", name="Examine").click()
        second.get_by_role("button", name="The presenter's images").click()
        second.get_by_role("button", name="8", exact=True).click()
        expect(second.get_by_role("combobox", name="Image")).to_have_value("8.jpg")

        assert list(workspace.folder.glob("visitors/*/*/files"))
    with Server(workspace.folder):  # the demo was killed, so the next start wipes
        assert not list(workspace.folder.glob("visitors/*/*"))
