import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import PIL.Image
from playwright.sync_api import expect

from core.imaging.synthetic import synthetic_lesion
from core.paths import ROOT
from tests.browser.driver import Server


def test_an_installed_wheel_works_from_any_folder(tmp_path, workspace, page, monkeypatch):
    source, site, elsewhere = tmp_path / "source", tmp_path / "site", tmp_path / "elsewhere"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".venv", ".git", ".*cache", "*.egg-info")
    )
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    files = [p for part in ("core", "pages", "assets") for p in (source / part).rglob("*.*")]
    assert {
        f"lesionlab/{p.relative_to(source).as_posix()}" for p in files if p.suffix != ".pyc"
    } <= names
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wheel], check=True)
    shutil.rmtree(source)

    monkeypatch.setenv("PYTHONPATH", str(site))
    elsewhere.mkdir()
    PIL.Image.fromarray(synthetic_lesion(0).image).save(elsewhere / "one.png")
    command = [site / "bin" / "lesionlab"]
    for arguments in ["import", ".", "--name", "mine"], ["propose", "mine"]:
        subprocess.run(
            [*command, *arguments, "--workspace", workspace.folder], cwd=elsewhere, check=True
        )
    assert workspace.images.of(1)[0].mask_source == "proposal"

    with Server(workspace.folder, command, elsewhere) as server:
        page.goto(server.url)
        keep = page.get_by_role("button", name="Correct the mask")
        expect(keep).to_have_css("background-color", "rgb(11, 110, 130)")
        assert (
            str(site / "lesionlab" / "app.py")
            in Path(f"/proc/{server.process.pid}/cmdline").read_text()
        )
        page.get_by_role("link", name="Correct").click()
        expect(page.locator("canvas").first).to_be_visible()
