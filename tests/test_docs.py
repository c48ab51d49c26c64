"""Runs the examples in the docs. Training and evaluation are cut short; installing and timing are left to others."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from samples import folder_of_photos, noise, photo

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "src/stegra/weights/README.md",
    *sorted(ROOT.glob("docs/*.md")),
]
SHORTENED = {
    r"pip .*|pytest.*": "",
    r"python (benchmarks/(speed|robustness).py.*)": rf"python {ROOT}/\1 --help",
    r"(.*stegra train policy.*)": r"\1 --episodes 10 --period 5",
    r"(.*stegra train (stegot|xunet).*)": r"\1 --steps 1",
    r"(stegra evaluate.*)": r"\1 --limit 1 --lpips 0",
    r"stegra ui --port \d+ &": "stegra ui --port 0 &",
}


def examples(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)).replace("\\\n", "")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("photo.jpg", "photo.png"):
        photo(size=(512, 512)).save(name)
    photo("chelsea", (400, 300)).save("secret.png")
    Path("report.pdf").write_bytes(noise(200))
    Path("notes").mkdir()
    Path("notes/one.txt").write_text("one")
    folder_of_photos(Path("album"), 2, 96)
    for name in ("alaska2", "pairs", "photos"):
        Path(name).symlink_to("album")
    Path("sent").mkdir()
    photo(size=(512, 512)).save("sent/photo.jpg")
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page, "sh")], ids=lambda page: str(page.relative_to(ROOT))
)
def test_the_commands_run(page, folder):
    script = examples(page, "sh")
    for pattern, short in SHORTENED.items():
        script = re.sub(rf"^(?:{pattern})$", short, script, flags=re.MULTILINE)
    script = re.sub(r",\w+:\S+?\.safetensors", "", script)  # the ablations' weights are not shipped
    environment = os.environ | {"STEGRA_PASSPHRASE": "x", "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with open("log", "w") as log:
        shell = subprocess.Popen(
            ["bash", "-exo", "pipefail", "-c", script], env=environment, stdout=log, stderr=log, start_new_session=True
        )
        status = shell.wait()
    with suppress(ProcessLookupError):
        os.killpg(shell.pid, signal.SIGKILL)
    assert status == 0, Path("log").read_text()[-3000:]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "python")], ids=lambda page: page.name)
def test_the_python_runs(page, folder):
    exec(examples(page, "python"), {})
    assert Path("holiday.jpg").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in [
                title.lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            ]
