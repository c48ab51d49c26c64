import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from samples import folder_of_photos, in_a_terminal, noise, opened, photo, saved

from stegra.cli import verbs
from stegra.support import extras


@pytest.fixture(autouse=True)
def files(command):
    photo(size=(256, 200)).save("cover.jpg", quality=92)
    photo(size=(256, 200)).save("cover.png")
    Path("report.pdf").write_bytes(noise(300))


def test_a_file_comes_back_under_its_name_or_another(command):
    said = command("hide", "cover.jpg", "report.pdf", "-o", "out.jpg").output
    assert "50% is guessing" in said
    assert "--robust" in said
    assert "exists" in command("reveal", "out.jpg", status=1).stderr
    command("reveal", "out.jpg", "-o", "copy.pdf")
    Path("report.pdf").unlink()
    command("reveal", "out.jpg")
    assert Path("report.pdf").read_bytes() == Path("copy.pdf").read_bytes() == noise(300)


def test_text_is_printed_and_several_files_make_a_folder(command):
    command("hide", "cover.png", "--text", "at noon ☀", "-o", "text.png")
    assert command("reveal", "text.png").stdout == "at noon ☀"
    assert json.loads(command("reveal", "text.png", "--json").stdout) == {"kind": "text", "text": "at noon ☀"}
    Path("other").write_text("2")
    command("hide", "cover.png", "report.pdf", "other", "-o", "files.png")
    command("reveal", "files.png", "-o", "found")
    assert sorted(os.listdir("found")) == ["other", "report.pdf"]


def test_pipes(command):
    stego = command("hide", "cover.png", "-o", "-", input=noise(99)).stdout_bytes
    assert command("reveal", "-", "-o", "-", input=stego).stdout_bytes == noise(99)


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        ("hide cover.jpg report.pdf -o out.png", 1, "easy to detect"),
        ("hide cover.jpg report.pdf -o cover.jpg --force", 1, "also an input"),
        ("hide cover.png --text x -o cover.jpg", 1, "exists"),
        ("hide cover.jpg cover.png -o out.jpg", 1, "holds"),
        ("hide report.pdf --text x -o out.jpg", 1, "not an image"),
        ("hide missing.jpg --text x -o out.jpg", 1, "cannot read"),
        ("hide cover.jpg missing -o out.jpg", 1, "cannot read"),
        ("hide cover.jpg --text x -o nowhere/out.jpg", 1, "does not exist"),
        ("hide cover.jpg --text x -o out.jpg --method hill", 1, "not a method for JPEG"),
        ("hide cover.jpg --text x -o out.jpg --weights report.pdf", 1, "not a stegra weights"),
        ("hide cover.jpg report.pdf --text x -o out.jpg", 2, "not both"),
        ("hide cover.jpg --text x -o out.jpg --max-rate 0", 2, "--max-rate"),
        ("hide-image cover.png cover.jpg -o out.jpg --method stegot", 1, "would destroy"),
        ("hide-image cover.png report.pdf -o out.png", 1, "secret picture"),
        ("reveal cover.jpg -o report.pdf --force", 1, "no message found"),
        ("capacity report.pdf", 1, "not an image"),
        ("compare cover.png report.pdf", 1, "not an image"),
    ],
)
def test_a_failure_says_why_and_changes_no_file(command, arguments, status, reason):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert reason in command(*arguments.split(), status=status).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_passphrase_file_from_windows(command, monkeypatch):
    command("hide", "cover.png", "--text", "x", "-o", "out.png")
    monkeypatch.setenv("STEGRA_PASSPHRASE", "wrong")
    Path("phrase").write_bytes(b"\xef\xbb\xbfcorrect horse\r\n")
    assert command("reveal", "out.png", "--passphrase-file", "phrase").stdout == "x"


def test_the_prompt_asks_twice_and_revealed_text_cannot_drive_the_terminal():
    hiding = ["hide", "cover.png", "--text", "a\x1b]0;title\x07b", "-o", "out.png"]
    assert in_a_terminal(hiding, [b"one\n", b"two\n"])[0] == 1
    assert in_a_terminal(hiding, [b"hush\n", b"hush\n"])[0] == 0
    status, shown = in_a_terminal(["reveal", "out.png"], [b"hush\n"])
    assert status == 0
    assert rb"a\x1b]0;title\x07b" in shown
    assert b"hush" not in shown


def test_capacity_ranks_covers_and_what_it_promises_fits(command):
    rows = json.loads(command("capacity", "cover.jpg", "cover.png", "--json").stdout)
    assert [row["image"] for row in rows] == ["cover.png", "cover.jpg"]
    Path("full.bin").write_bytes(noise(rows[1]["bytes"]))
    assert json.loads(command("hide", "cover.jpg", "full.bin", "-o", "out.jpg", "--json").stdout)["rate"] > 0.36


def test_a_picture_is_revealed_as_a_png(command):
    photo("coffee", (256, 200)).save("secret.png")
    said = command("hide-image", "cover.png", "secret.png", "-o", "out.png").output
    assert said.count("dB") == 2
    assert "not to a detector" in said
    command("reveal", "out.png")
    assert json.loads(command("compare", "secret.png", "picture.png", "--json").stdout)["psnr"] > 44


def test_figures_are_drawn(command):
    assert (
        json.loads(command("compare", "cover.png", "cover.png", "--json", "--figure", "a.png").stdout)["psnr"] is None
    )
    command("policy-map", "cover.jpg", "-o", "b.png")
    assert all(opened(Path(name).read_bytes()).width > 1000 for name in ("a.png", "b.png"))


def test_one_bad_file_does_not_stop_a_folder(command):
    folder_of_photos(Path("in/deep"), 3)
    Path("in/bad\x1b.jpg").write_bytes(b"not an image")
    Path("in/lossy.webp").write_bytes(saved(photo(), "WEBP"))
    result = command("hide", "in", "--text", "x", "-o", "out", status=1)
    assert "4 of 5" in result.stdout
    assert "bad\\x1b.jpg" in result.stderr
    command("reveal", "out", "-o", "found")
    assert [Path("found", name, "secret.txt").read_text() for name in ("deep/02.png", "lossy.webp.jpg")] == ["x", "x"]
    assert len(json.loads(command("capacity", "out", "--json").stdout)) == 4
    assert "among the images" in command("hide", "in", "--text", "x", "-o", "in", "--force", status=1).stderr


def test_a_missing_extra_names_the_install_command(command, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    for arguments, extra in (("ui", "web"), ("evaluate .", "analysis"), ("train xunet .", "neural")):
        assert f'pip install ".[{extra}]"' in command(*arguments.split(), status=1).stderr


@pytest.mark.parametrize("verb", [*verbs.commands, "train policy", "train stegot", "train xunet"])
def test_every_help_has_an_example(command, verb):
    assert f"stegra {verb}" in command(*verb.split(), "--help").output.partition("Example")[2]


def test_completion(command):
    words = {"_STEGRA_COMPLETE": "bash_complete", "COMP_WORDS": "stegra hide --method j", "COMP_CWORD": "3"}
    assert "j-uniward" in command(env=words, prog_name="stegra").output


@pytest.mark.parametrize(
    ("arguments", "heavy"), [("--help", "numpy"), ("hide cover.jpg --text x -o o.jpg --method learned", "torch")]
)
def test_nothing_heavy_is_imported_without_need(arguments, heavy):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "stegra", *arguments.split()],
        capture_output=True,
        text=True,
        check=True,
    )
    assert heavy not in done.stderr
