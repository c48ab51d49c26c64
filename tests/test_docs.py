"""Runs the examples in the docs. Training and evaluation are cut short; timing is left to others."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from samples import NAMES, folder_of_photos, noise, photo

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "src/stegra/weights/README.md",
    *sorted(ROOT.glob("docs/*.md")),
]
SHORTENED = {
    r"python (benchmarks/(speed|albums|header|robustness|telltales|inspection).py).*": rf"python {ROOT}/\1 --help",
    r"python (benchmarks/stealth/\w+.py).*": rf"python {ROOT}/\1 --help",
    r"(.*stegra train policy.*)": r"\1 --episodes 10 --period 5",
    r"(.*stegra train (stegot|xunet).*)": r"\1 --steps 1",
    r"(stegra evaluate.*)": r"\1 --limit 1 --lpips 0",
    r"torchrun .* -m (stegra .*)": r"\1 --help",  # test_training.py starts two processes for real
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
    folder_of_photos(Path("covers"), 12, 64)
    Path("holidays").mkdir()
    for name in NAMES:
        photo(name, (640, 512)).save(f"holidays/{name}.jpg", quality=92)
    Path("sent").mkdir()
    photo(size=(512, 512)).save("sent/photo.jpg")
    return tmp_path


@pytest.mark.parametrize(
    "page", [page for page in PAGES[1:] if examples(page, "sh")], ids=lambda page: str(page.relative_to(ROOT))
)
def test_the_commands_run(page, folder):
    script = examples(page, "sh")
    if page.name != "training.md":  # that page's examples train for real, and each takes seconds to start
        script = re.sub(r"^(stegra train .*?)$", r"\1 --help", script, flags=re.MULTILINE)
    if page.name == "results.md":  # it needs data and weights that are not shipped; evaluating.md's examples run
        script = re.sub(r"^(stegra evaluate .*?)$", r"\1 --help", script, flags=re.MULTILINE)
    for pattern, short in SHORTENED.items():
        script = re.sub(rf"^(?:{pattern})$", short, script, flags=re.MULTILINE)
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
    assert Path("holiday.jpg" if page.name == "python.md" else "wow/report.html").exists()


def test_own_costs_under_an_own_detector_take_under_30_lines():
    first = re.search(r"```python\n(.*?)```", (ROOT / "docs/research.md").read_text(), re.DOTALL)[1]
    assert "conseal.wow" in first
    assert len(first.splitlines()) < 30


def test_the_readme_s_first_command_runs_as_written_in_a_fresh_copy(tmp_path):
    clone = shutil.copytree(
        ROOT, tmp_path / "clone", ignore=shutil.ignore_patterns(".*", "__pycache__", "demo", "runs")
    )
    first = re.search(r"```sh\n(.*?)```", (clone / "README.md").read_text(), re.DOTALL)[1]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("STEGRA", "PYTHONPATH"))}
    done = subprocess.run(["bash", "-c", first], cwd=clone, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (clone / "demo/copy.txt").read_bytes() == (ROOT / "LICENSE").read_bytes()
    inspected = subprocess.run(
        [clone / ".venv/bin/stegra", "inspect", clone / "examples"], capture_output=True, text=True
    )
    assert "As a cover: good" in inspected.stdout, inspected.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in [
                re.sub(r"[^\w-]", "", title.lower().replace(" ", "-"))
                for title in re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            ]
