import http.client
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pages.widgets.gate import is_local


def status(server, path="/", **headers):
    connection = http.client.HTTPConnection("localhost", server.port)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def test_the_server_is_local_and_quiet(server, page):
    socket = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    socket["Sec-WebSocket-Key"] = "MDEyMzQ1Njc4OWFiY2RlZg=="
    assert (status(server), status(server, "/_stcore/stream", **socket)) == (200, 101)
    assert status(server, Host="rebound.example") == 403
    assert status(server, Origin="http://elsewhere.example") == 403
    assert status(server, **{"X-Real-IP": "192.0.2.7"}) == 403  # behind a tunnel or a proxy
    assert status(server, "/_stcore/stream", Host="rebound.example", **socket) == 403
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = {
        row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{server.port:04X}")
    }
    assert listening <= {f"0100007F:{server.port:04X}"}

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{server.url}/runs")  # a deep link into a fresh server
    expect(page.get_by_text("A real search that ships")).to_be_visible()
    page.get_by_role("link", name="Examine").click()
    page.get_by_role("button", name="Try synthetic samples").click()
    expect(page.get_by_text("U-Net, confidence")).to_be_visible(timeout=90_000)
    expect(page.get_by_text("not diagnosis").last).to_be_visible()
    expect(page.get_by_alt_text("Grad-CAM for")).to_be_visible(timeout=90_000)
    assert [url for url in asked if url.startswith("http") and not url.startswith(server.url)] == []


@pytest.mark.parametrize(("address", "allowed"), [("::1", True), ("192.0.2.7", False)])
def test_another_machine_is_refused_whatever_it_claims(address, allowed):
    scope = {"type": "http", "client": (address, 5), "headers": [(b"host", b"localhost:8501")]}
    assert is_local(scope) is allowed


def test_every_page_says_what_to_do_when_empty(server, page):
    for name in "segment", "correct", "train", "preprocess":
        page.goto(f"{server.url}/{name}")
        expect(page.get_by_role("button", name="Add images in the Library")).to_be_visible()
