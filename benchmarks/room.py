"""The demo under load: 20 simulated visitors on loopback, each examining a new image every 10 s.

They speak Streamlit's own protocol, since 20 browsers would take the cores from the server.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from tests.browser.driver import Server

from .commands import photo

VISITORS, EVERY, ROUNDS, SIZE = 20, 10, 5, (2000, 1500)


class Visitor:
    def __init__(self, url: str) -> None:
        self._url, self._http = url, requests.Session()
        self._http.trust_env = False
        for path in "/", "/_stcore/health":
            self._http.get(url + path).raise_for_status()
        cookies = self._http.cookies.get_dict()
        self._token = cookies["_streamlit_xsrf"]
        self.socket = connect(
            f"ws{url[4:]}/_stcore/stream",
            subprotocols=["streamlit", self._token],
            additional_headers={"Cookie": "; ".join(map("=".join, cookies.items()))},
            max_size=None,
            proxy=None,
            legacy=True,
        )
        self._query = ""
        self._rerun(BackMsg())

    def _next(self) -> ForwardMsg:
        return ForwardMsg.FromString(self.socket.recv(60))

    def _rerun(self, request: BackMsg) -> list[str]:
        """Gives the page's pictures, once it has finished."""
        request.rerun_script.query_string, pictures = self._query, []
        self.socket.send(request.SerializeToString())
        while (message := self._next()).WhichOneof("type") != "script_finished":
            element = message.delta.new_element
            if message.HasField("new_session"):
                self._session = message.new_session.initialize.session_id
            elif message.HasField("page_info_changed"):
                self._query = message.page_info_changed.query_string
            elif element.HasField("file_uploader"):
                self._uploader = element.file_uploader.id
            elif element.HasField("alert") and element.alert.format == element.alert.ERROR:
                raise RuntimeError(element.alert.body)
            pictures += [image.url for image in element.imgs.imgs]
        return pictures

    def examine(self, data: bytes) -> None:
        ask = BackMsg(file_urls_request={"file_names": ["a.jpg"], "session_id": self._session})
        self.socket.send(ask.SerializeToString())
        while not (message := self._next()).HasField("file_urls_response"):
            pass
        (urls,) = message.file_urls_response.file_urls
        sent = {"files": {"a.jpg": ("a.jpg", data)}, "headers": {"X-Xsrftoken": self._token}}
        self._http.put(self._url + urls.upload_url, **sent).raise_for_status()
        request = BackMsg()
        state = request.rerun_script.widget_states.widgets.add(id=self._uploader)
        file = {"name": "a.jpg", "size": len(data), "file_id": urls.file_id, "file_urls": urls}
        state.file_uploader_state_value.uploaded_file_info.add(**file)
        pictures = self._rerun(request)
        assert len(pictures) == 2, pictures
        for address in pictures:
            self._http.get(self._url + address).raise_for_status()


def crowd(url: str, photos: list[bytes], rounds: int) -> list[float]:
    start, arrivals = time.monotonic(), np.random.default_rng(0).uniform(0, EVERY, VISITORS)

    def visit(number: int) -> list[float]:
        time.sleep(arrivals[number])
        visitor, waits = Visitor(url), []
        for turn in range(rounds):
            time.sleep(max(0, start + arrivals[number] + EVERY * turn - time.monotonic()))
            began = time.monotonic()
            visitor.examine(photos[(number + VISITORS * turn) % len(photos)])
            waits.append(time.monotonic() - began)
        visitor.socket.close()
        return waits

    with ThreadPoolExecutor(VISITORS) as pool:
        return [wait for waits in pool.map(visit, range(VISITORS)) for wait in waits]


def main(folder: Path) -> None:
    photos = [photo(seed, SIZE) for seed in range(VISITORS * ROUNDS)]
    with Server(folder / "workspace", options=["--demo"], warm=True) as server:
        process = psutil.Process(server.process.pid)
        time.sleep(15)
        Visitor(server.url).examine(photos[-1])
        before = process.memory_info().rss / 1e6
        waits = crowd(server.url, photos, ROUNDS)
        busy = process.memory_info().rss / 1e6
        print(
            "{} images, no errors. Median {:.2f} s, 95th percentile {:.2f} s.".format(
                len(waits), *np.percentile(waits, [50, 95])
            ),
            flush=True,
        )
        time.sleep(75)
        after = process.memory_info().rss / 1e6
        print(f"{before:.0f} MB before, {busy:.0f} at the end, {after:.0f} 75 s later.")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
