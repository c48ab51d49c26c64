import errno
import os
import stat
import subprocess
import sys
import unicodedata
import zlib

import pytest
from samples import KEY, noise, photo

import stegra
from stegra import limits
from stegra.container.gathering import gather
from stegra.container.payload import Secret
from stegra.support import filenames, output


def revealed(secret):
    return stegra.reveal(stegra.hide(photo(), secret, KEY).data, KEY)


def test_a_folder_comes_back_whole_and_private(tmp_path):
    files = {"notes/ü 日本.txt": b"text", "notes/deep/" + "n" * 255: noise(50), "notes/empty file": b""}
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    (tmp_path / "notes/empty folder").mkdir()
    revealed(tmp_path / "notes").save(tmp_path / "out")
    assert {name: (tmp_path / "out" / name).read_bytes() for name in files} == files
    assert (tmp_path / "out/notes/empty folder").is_dir()
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (tmp_path / "out").rglob("*"))


def test_hostile_names_stay_inside_and_apart(tmp_path):
    names = [
        "../../up",
        "/root",
        "a/../../b",
        "..",
        "",
        "back\\..\\slash",
        "\x1b[2Jbell\a",
        "same",
        "./same",
        "same/x",
        "y" * 999,
    ]
    written = revealed({name: str(index).encode() for index, name in enumerate(names)}).save(tmp_path / "out")
    assert [path.read_text() for path in written] == [str(index) for index in range(len(names))]
    assert all(path.resolve().is_relative_to(tmp_path / "out") and str(path).isprintable() for path in written)


def test_names_suit_windows_there():
    assert filenames.safe_paths(["con.txt", "a:b", "A", "a"], "win32") == ["_con.txt", "a_b", "A", "a (2)"]


def test_revealed_names_replace_nothing_and_follow_no_link(tmp_path):
    (tmp_path / "b").write_text("mine")
    (tmp_path / "link").symlink_to(tmp_path.parent)
    for files in ({"a": b"1", "b": b"2"}, {"link/a": b"1"}):
        with pytest.raises(stegra.OutputError, match="exists"):
            revealed(files).save(tmp_path, force=True)
    assert sorted(os.listdir(tmp_path)) == ["b", "link"]
    assert (tmp_path / "b").read_text() == "mine"


def test_a_passphrase_opens_in_either_unicode_form_and_no_other_does():
    stego = stegra.hide(photo(), "x", unicodedata.normalize("NFD", "café")).data
    assert stegra.reveal(stego, unicodedata.normalize("NFC", "café")).text == "x"
    with pytest.raises(stegra.NoMessageError):
        stegra.reveal(stego, "cafe")
    with pytest.raises(stegra.InputError, match="empty"):
        stegra.hide(photo(), "x", "")


def test_neither_a_key_nor_a_secret_shows_in_a_repr():
    assert "\\x" not in repr(KEY)
    assert "hush" not in repr(revealed("hush"))


def test_limits_on_a_secret(monkeypatch):
    monkeypatch.setattr(limits, "SECRET_BYTES", 1000)
    monkeypatch.setattr(limits, "SECRET_FILES", 3)
    for too_much in (
        lambda: Secret.unpack(b"\x80" + zlib.compress(bytes(10**6), wbits=-15)),
        lambda: gather(bytes(1001)),
        lambda: gather(dict.fromkeys("abcd", b"")),
    ):
        with pytest.raises(stegra.LimitError):
            too_much()


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_nothing_and_harms_nothing(tmp_path, monkeypatch, failure):
    (tmp_path / "old").write_text("mine")
    writes = iter(range(99))

    def fsync(descriptor):
        if next(writes):
            raise failure

    monkeypatch.setattr(os, "fsync", fsync)
    for write in (
        lambda: output.write_tree(tmp_path / "new", {"a/1": b"1", "a/2": b"2"}),
        lambda: output.write(tmp_path / "old", b"new", force=True),
    ):
        with pytest.raises((stegra.OutputError, KeyboardInterrupt)):
            write()
    assert os.listdir(tmp_path) == ["old"]
    assert (tmp_path / "old").read_text() == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="needs files without names")
def test_a_kill_during_a_write_leaves_nothing(tmp_path):
    script = "import os, pathlib; from stegra.support import output;"
    script += "os.fsync = lambda _: os.kill(os.getpid(), 9); output.write(pathlib.Path('x'), b'plain')"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    assert os.listdir(tmp_path) == []


def test_a_stego_is_not_saved_under_another_format(tmp_path):
    with pytest.raises(stegra.OutputError, match="destroy"):
        stegra.hide(photo(), "x", KEY).save(tmp_path / "stego.jpg")
