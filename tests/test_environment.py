"""Full disks, closed streams, legacy code pages, Windows and odd arguments give a result or a message."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from samples import KEY, folder_of_photos, noise, photo, saved

import stegra
from stegra.cli import options, verbs
from stegra.support import extras, filenames

LONG = "n" * 300


@pytest.fixture(autouse=True)
def files(command):
    photo(size=(256, 200)).save("cover.png")
    stegra.hide("cover.png", noise(1500), "correct horse").save("stego.png")


def shell(line, environment=None, **options):
    line = f"{sys.executable} -m stegra {line}"
    return subprocess.run(line, shell=True, capture_output=True, env=os.environ | (environment or {}), **options)


def files_up_to(size):
    """A disk that fills up."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize(
    "line", ["reveal stego.png -o -", "hide cover.png --text x -o -", "capacity cover.png cover.png --json"]
)
def test_a_cut_output_is_a_failure_even_unbuffered(line):
    environment = {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}  # or the limit would cut .pyc files too
    done = shell(f"{line} > cut", environment, preexec_fn=files_up_to(400))
    assert (done.returncode, b"cannot write to standard output" in done.stderr) == (1, True), done.stderr


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("reveal stego.png -o - >&-", 1),
        ("capacity cover.png > /dev/full", 1),
        ("--help > /dev/full", 1),
        ("reveal - <&-", 1),
        ("hide cover.png -o out.png <&-", 1),
        ("hide cover.png --text x -o out.png > /dev/full 2> /dev/full", 0),
        ("hide cover.png --text x -o out.png <&- >&- 2>&-", 0),
    ],
)
def test_a_closed_or_full_stream(line, status):
    done = shell(line)
    assert (done.returncode, b"Traceback" in done.stderr or b"Exception" in done.stderr) == (status, False), done.stderr
    assert (b"error: " in done.stderr) == bool(status) != Path("out.png").exists()


@pytest.mark.parametrize(
    "line",
    [
        f"hide cover.png --text x -o {LONG}.png",
        f"hide {LONG} --text x -o out.png",
        f"hide cover.png {LONG} -o out.png",
        f"hide . --text x -o {LONG}",
        f"reveal stego.png -o {LONG}",
        f"reveal stego.png -o {LONG}/",
        f"capacity {LONG}",
        f"compare cover.png cover.png --figure {LONG}.png",
        f"evaluate {LONG}",
        f"hide-image cover.png cover.png -o out.png --method stegot --weights {LONG}",
    ],
    ids=lambda line: line.replace(LONG, "LONG"),
)
def test_a_name_that_is_too_long(command, line):
    assert LONG in command(*line.split(), status=1).stderr


def test_a_non_latin_name_under_a_legacy_code_page():
    stegra.hide("cover.png", {"日本.txt": b"x"}, "correct horse").save("named.png")
    assert b"\\u65e5" in shell("reveal named.png -o a/", {"PYTHONIOENCODING": "cp1252"}).stdout
    assert Path("a/日本.txt").exists()
    done = shell("reveal named.png -o b/", {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert (done.returncode, os.listdir("b")) == (0, ["u65e5u672c.txt"])


def test_windows_expands_nothing_but_wildcards_in_lists_of_files(monkeypatch):
    monkeypatch.setenv("word", "other")
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(options, "sys", SimpleNamespace(**vars(sys) | {"platform": "win32"}))
    Path("a.txt").write_text("a")
    for secret, out in ((["--text", "~/pa$word *.txt"], "text.png"), (["*.txt"], "files.png")):
        monkeypatch.setattr(sys, "argv", ["stegra", "hide", "cover.png", *secret, "-o", out])
        verbs.main(prog_name="stegra", standalone_mode=False)
    assert stegra.reveal("text.png", "correct horse").text == "~/pa$word *.txt"
    assert stegra.reveal("files.png", "correct horse").files == {"a.txt": b"a"}


def test_all_of_windows_reserved_names():
    names = ["CONIN$", "conout$.txt", "COM¹", "LPT³.x", "nul .txt"]
    assert filenames.safe_paths([*names, "console"], "win32") == [*(f"_{name}" for name in names), "console"]


def test_a_trailing_slash_means_a_folder(command):
    assert "is a folder" in command("hide", "cover.png", "--text", "x", "-o", "new/", status=1).stderr
    assert not Path("new").exists()
    command("reveal", "stego.png", "-o", "new/")
    assert Path("new/secret.bin").read_bytes() == noise(1500)


def test_weights_always_name_a_file():
    for method in ("learned", "ppo"):
        with pytest.raises(stegra.InputError, match="cannot read untrained"):
            stegra.hide(photo(), "x", KEY, method, weights="untrained")


@pytest.mark.parametrize("method", [3, ["hill"], b"hill"])
def test_a_method_of_a_wrong_type(method):
    for call in (stegra.hide, stegra.hide_image):
        with pytest.raises(stegra.InputError, match="method"):
            call(photo(), photo() if call is stegra.hide_image else "x", KEY, method)


def test_heic_without_its_extra_names_the_install_command(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    for call in (stegra.capacity, lambda image: stegra.reveal(image, KEY)):
        with pytest.raises(stegra.MissingExtraError) as missing:
            call(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")
        assert 'pip install ".[heic]"' in missing.value.hint
    assert stegra.capacity(saved(photo(), "AVIF"))


def test_every_verb_takes_json_and_quiet():
    commands = [*verbs.commands.values(), *verbs.commands["train"].commands.values()]
    for one in (one for one in commands if one.name != "train"):
        assert {"--json", "--quiet"} <= {name for option in one.params for name in option.opts}, one.name


def test_quiet_leaves_results_and_errors(command):
    assert command("hide", "cover.png", "--text", "x", "-o", "out.png", "-q").output == ""
    assert command("reveal", "out.png", "-q").output == "x"
    assert command("reveal", "out.png", "-q", "-o", "x.txt").output == ""
    assert "exists" in command("reveal", "out.png", "-q", "-o", "x.txt", status=1).stderr


def test_figures_go_to_standard_output(command):
    for line in ("policy-map - -o - --json", "compare - cover.png --figure - --json"):
        result = command(*line.split(), input=Path("cover.png").read_bytes())
        assert result.stdout_bytes.startswith(b"\x89PNG")
        assert json.loads(result.stderr[result.stderr.index("{") :])
    assert "only one" in command("hide", "-", "-o", "out.png", "--passphrase-file", "-", status=2).stderr


def test_evaluate_takes_the_command_s_options_as_keywords():
    folder = folder_of_photos(Path("in"), 1)
    (row,) = stegra.evaluate(folder, method="hill", rate=0.2, detector="none", output="out").summary
    assert (row["method"], row["rate"], Path("out/report.html").exists()) == ("hill", 0.2, True)
    with pytest.raises(stegra.InputError, match="no option colour"):
        stegra.evaluate(folder, colour=True)
