"""Starts the real app and a real browser, for tests and benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

from core.paths import ROOT


class Server:
    def __init__(
        self,
        workspace_folder,
        command=(sys.executable, "-m", "core.cli"),
        cwd=ROOT,
        options=(),
        warm=False,
    ):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://localhost:{self.port}"
        self.log = workspace_folder.with_name(f"server-{self.port}.log")
        self._command = [*command, f"--port={self.port}", f"--workspace={workspace_folder}"]
        self._command += options
        self._cwd, self._warm = cwd, warm

    def start(self):
        with self.log.open("ab") as log:
            environment = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true"}
            environment["LESIONLAB_WARM_UP"] = str(int(self._warm))
            self.process = subprocess.Popen(
                self._command, cwd=self._cwd, env=environment, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                urllib.request.urlopen(f"{self.url}/_stcore/health", timeout=5).close()
            except urllib.error.HTTPError:  # it wants its secret
                return self
            except OSError:
                time.sleep(0.05)
            else:
                return self
        self.kill()
        raise RuntimeError(f"The app did not start:\n{self.log.read_text()}")

    @property
    def secret_link(self):
        return re.findall(r"http://localhost\S+token=\S+", self.log.read_text())[-1]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()


def launch_chromium(playwright):
    """The system's Chromium, or else the one that `playwright install` fetched."""
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


def pick(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).first.click()
