"""No input, no earlier message and no plaintext is lost or left behind."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from samples import KEY, in_a_terminal, noise, opened, photo, saved

import stegra

STEGRA = [sys.executable, "-m", "stegra"]


@pytest.fixture(autouse=True)
def files(command):
    photo(size=(256, 200)).save("cover.jpg", quality=92)
    photo(size=(256, 200)).save("cover.png")
    Path("notes").mkdir()
    Path("notes/inside.jpg").write_bytes(noise(100))


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "hide cover.jpg notes -o notes/inside.jpg",
        "hide - --text x -o cover.jpg < cover.jpg",
        "hide cover.jpg -o notes/inside.jpg < notes/inside.jpg",
        "hide-image cover.jpg - -o cover.png < cover.png",
        "hide cover.jpg --text x --passphrase-file - -o phrase < phrase",
        "reveal - -o stego.jpg < stego.jpg",
        "compare - cover.jpg --figure cover.png < cover.png",
        "hide in notes/inside.jpg -o notes",
    ],
)
def test_force_never_replaces_an_input(line):
    stegra.hide("cover.jpg", "x", "correct horse").save("stego.jpg")
    Path("phrase").write_text("correct horse")
    Path("in").mkdir()
    Path("in/inside.jpg").write_bytes(Path("cover.jpg").read_bytes())
    before = snapshot()
    done = subprocess.run(f"{sys.executable} -m stegra {line} --force", shell=True, capture_output=True, text=True)
    assert (done.returncode, "also an input" in done.stderr) == (1, True), done.stderr
    assert snapshot() == before


def test_two_covers_never_share_an_output(command):
    Path("in").mkdir()
    photo().save("in/a.avif")
    photo("coffee").save("in/a.avif.jpg")
    rows = json.loads(command("hide", "in", "--text", "x", "-o", "out", "--force", "--json").stdout)
    assert [Path(row["output"]).name for row in rows] == ["a.avif (2).jpg", "a.avif.jpg"]
    assert all(stegra.compare(row["image"], row["output"]).psnr > 35 for row in rows)


@pytest.mark.parametrize(
    "first",
    [
        lambda cover: stegra.hide(cover, "old", KEY),
        lambda cover: stegra.hide(cover, "old", KEY, "ppo"),
        lambda cover: stegra.hide(cover, "old", KEY, robust=True),
        lambda cover: stegra.hide_image(cover, photo(), KEY),
    ],
    ids=["ordinary", "block DCT", "robust", "picture"],
)
def test_a_message_is_replaced_only_on_request(first):
    occupied = first(photo(size=(400, 400))).data
    for again in (
        lambda **options: stegra.hide(occupied, "new", KEY, **options),
        lambda **options: stegra.hide(occupied, "new" * 40, KEY, robust=True, **options),
        lambda **options: stegra.hide_image(occupied, photo("chelsea", (32, 32)), KEY, **options),
    ):
        with pytest.raises(stegra.InputError, match="already holds"):
            again()
        assert stegra.reveal(again(replace=True).data, KEY).data != b"old"
    assert stegra.hide(occupied, "new", stegra.Key()).changes


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
def test_a_replaced_robust_note_does_not_come_out_later(format):
    occupied = stegra.hide(saved(photo(size=(400, 400)), format, quality=90), "old", KEY, robust=True).data
    stego = stegra.hide(occupied, "new", KEY, replace=True)
    assert stegra.reveal(stego.data, KEY).text == "new"
    assert stegra.compare(occupied, stego.data).psnr > 36
    with pytest.raises(stegra.NoMessageError):
        stegra.reveal(saved(opened(stego.data), "JPEG", quality=85), KEY)


def test_the_command_offers_replace(command):
    command("hide", "cover.jpg", "--text", "old", "-o", "once.jpg")
    assert "--replace" in command("hide", "once.jpg", "--text", "new", "-o", "twice.jpg", status=1).stderr
    command("hide", "once.jpg", "--text", "new", "-o", "twice.jpg", "--replace")
    assert command("reveal", "twice.jpg").stdout == "new"


def test_links_are_not_followed_out_and_what_went_in_is_listed(command):
    Path("private").mkdir()
    Path("private/key").write_text("hush")
    for name, target in (
        ("file", "../private/key"),
        ("folder", "../private"),
        ("broken", "gone"),
        ("own", "inside.jpg"),
    ):
        Path("notes", name).symlink_to(target)
    said = command("hide", "cover.png", "notes", "-o", "out.png").stdout
    assert list(stegra.reveal("out.png", "correct horse").files) == ["notes/inside.jpg", "notes/own"]
    assert "notes/inside.jpg (100 bytes)" in said
    assert re.search("Left out.*notes/broken, notes/file, notes/folder", said)
    assert stegra.hide("cover.png", Path("notes/file"), KEY).contents == {"file": 4}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def started(*arguments):
    def as_from_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    return subprocess.Popen(
        arguments, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=as_from_a_terminal
    )


SAVE = "import stegra; stegra.reveal('many.png', 'correct horse').save('found')"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    "program", [[*STEGRA, "reveal", "many.png", "-o", "found"], [sys.executable, "-c", SAVE]], ids=["command", "Python"]
)
def test_an_interrupted_reveal_leaves_no_plaintext(number, program):
    many = {f"{index // 10}/{index}": b"plain" for index in range(9000)}
    stegra.hide(photo(size=(700, 700)), many, "correct horse", max_rate=1).save("many.png")
    process = started(*program)
    wait_until(Path("found/1").exists)
    for _ in range(5):  # an impatient user
        process.send_signal(number)
        time.sleep(0.002)
    assert process.wait() != 0
    assert not Path("found").exists()


def workers_of(process):
    return [child for child in psutil.Process(process.pid).children() if "LokyProcess" in " ".join(child.cmdline())]


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("number", "when"),
    [(signal.SIGINT, "starting"), (signal.SIGINT, "working"), (signal.SIGTERM, "working"), (signal.SIGKILL, "working")],
)
def test_interrupted_folder_work_leaves_no_worker_and_no_plaintext(number, when):
    Path("in").mkdir()
    stego = stegra.hide("cover.jpg", "plain", "correct horse").data
    for index in range(200):
        Path(f"in/{index}.jpg").write_bytes(stego)
    process = started(*STEGRA, "reveal", "in", "-o", "found")
    wait_until(lambda: workers_of(process) if when == "starting" else len(list(Path().glob("found/*"))) > 2)
    workers = workers_of(process)
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    said = process.communicate(timeout=60)[1]
    wait_until(lambda: all(map(is_gone, workers)), 20)
    if number != signal.SIGKILL:
        assert (process.returncode, said.splitlines()[-1][:18]) == (128 + number, "error: interrupted")
        assert "Traceback" not in said
        assert not Path("found").exists()


def test_workers_start_with_ctrl_c_blocked():
    program = (
        "import signal; from stegra.support.processes import run_all;"
        "print(all(run_all(lambda _: signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, []), range(2), 2)))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "True\n"


def test_an_empty_prompt_gets_a_passphrase_that_opens_the_image():
    status, said = in_a_terminal(["hide", "cover.png", "--text", "x", "-o", "out.png", "--quiet"], [b"\n"])
    made_up = re.search(rb"passphrase is (\S+)", said)[1].decode()
    assert (status, len(made_up.split("-"))) == (0, 8)
    assert stegra.reveal("out.png", made_up).text == "x"


@pytest.mark.parametrize(
    ("phrase", "is_weak"), [("a", True), ("Password2026!", True), ("x" * 99, True), ("sober orbit maple kidney", False)]
)
def test_a_plainly_weak_passphrase_is_named(command, monkeypatch, phrase, is_weak):
    monkeypatch.setenv("STEGRA_PASSPHRASE", phrase)
    assert ("weak" in command("hide", "cover.png", "--text", "x", "-o", "out.png").stderr) == is_weak


def test_a_utf_16_passphrase_file_hides_nothing_but_still_opens(command):
    Path("phrase").write_bytes("hush".encode("utf-16-le"))
    assert (
        "UTF-16"
        in command("hide", "cover.png", "--text", "x", "-o", "o.png", "--passphrase-file", "phrase", status=1).stderr
    )
    stegra.hide("cover.png", "x", "h\0u\0s\0h\0").save("old.png")
    assert command("reveal", "old.png", "--passphrase-file", "phrase").stdout == "x"


def test_a_trailing_space_is_named_as_the_likely_cause(command):
    command("hide", "cover.png", "--text", "x", "-o", "out.png")
    failed = command("reveal", "out.png", "--passphrase-file", "-", input="correct horse \n", status=1)
    assert "ends in a trailing space" in failed.stderr
    assert command("reveal", "out.png", "--passphrase-file", "-", input="correct horse\r\n").stdout == "x"
