"""Public keys in place of a passphrase."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import monocypher
import numpy as np
import plain_reader
import pytest
from nacl.bindings import crypto_core_ed25519_is_valid_point
from plain_reader import A, P
from samples import IDENTITY, in_a_terminal, noise, opened, photo, saved
from scipy import stats

import stegra
from stegra import carriers
from stegra.coding import digits
from stegra.container import envelope
from stegra.container.locks import Lock
from stegra.crypto import recipients
from stegra.imaging import files

JPEG = saved(photo(size=(320, 256)), "JPEG", quality=92)
ROOMY = {"allow_detectable": True}
HEADS = 20_000

needs_age = pytest.mark.skipif(not shutil.which("age"), reason="age is not installed")
needs_ssh = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="OpenSSH is not installed")


@pytest.fixture(autouse=True)
def cover(command):
    Path("cover.jpg").write_bytes(JPEG)


def ran(*arguments, **options):
    return subprocess.run(arguments, check=True, capture_output=True, text=True, **options).stdout


def ssh_key(name, passphrase="", kind="ed25519"):
    ran("ssh-keygen", "-q", "-t", kind, "-a", "1", "-N", passphrase, "-f", name)
    return Path(f"{name}.pub").read_text().strip()


def send(command, *recipients, status=0):
    options = [word for recipient in recipients for word in ("-r", recipient)]
    return command("hide", "cover.jpg", "--text", "hi", "-o", "out.jpg", "--allow-detectable", *options, status=status)


@pytest.mark.parametrize("method", [None, "learned", "ppo", "raster"])
def test_each_recipient_reveals_and_nobody_else(method):
    identities = [stegra.Identity() for _ in range(3)]
    stego = stegra.hide(JPEG, noise(200), [identity.recipient for identity in identities], method, **ROOMY).data
    stranger = stegra.Identity()
    for identity in identities:
        assert stegra.reveal(stego, [stranger, identity]).data == noise(200)
    for wrong in (stranger, stegra.Key(identities[0].recipient.public)):
        with pytest.raises(stegra.NoMessageError):
            stegra.reveal(stego, wrong)


def test_the_most_recipients_and_what_capacity_promises_them():
    identities = [stegra.Identity() for _ in range(20)]
    large = saved(photo(size=(512, 400)), "JPEG", quality=92)
    room = stegra.capacity(large, recipients=20, **ROOMY)
    assert 0 < stegra.capacity(large, **ROOMY) - room <= 20 * 28
    stego = stegra.hide(large, {"a file.bin": noise(room)}, identities, **ROOMY)
    assert stego.rate <= 0.4
    assert stegra.reveal(stego.data, identities[-1]).data == noise(room)
    with pytest.raises(stegra.LimitError, match="more than 20 recipients"):
        stegra.hide(large, "x", [*identities, IDENTITY], **ROOMY)
    with pytest.raises(stegra.CapacityError, match="too small for 5 recipients"):
        stegra.hide(photo(size=(96, 96)), "x", identities[:5], max_rate=2, **ROOMY)


@pytest.mark.parametrize("others", [0, 5])
def test_a_dense_picture(others):
    everyone = [*(stegra.Identity().recipient for _ in range(others)), IDENTITY.recipient]
    stego = stegra.hide_image(photo(size=(160, 128)), photo("chelsea", (160, 128)), everyone)
    assert stego.method == "coded"
    assert stegra.compare(photo("chelsea", (160, 128)), stegra.reveal_image(stego.data, IDENTITY)).psnr > 35


def test_a_picture_in_a_jpeg_leaves_room_for_its_recipients():
    everyone = [stegra.Identity().recipient, IDENTITY.recipient]
    stego = stegra.hide_image(JPEG, photo("chelsea", (160, 128)), everyone, format="jpeg", **ROOMY)
    assert stego.rate <= 0.4
    assert stegra.reveal_image(stego.data, IDENTITY).size == (160, 128)


def test_a_robust_message_takes_one_recipient_and_24_bytes(monkeypatch):
    monkeypatch.setattr("stegra.schemes.robust.writing.SystemRandom", lambda: Random(0))
    cover = saved(photo(size=(400, 400)), "JPEG", quality=90)
    room = stegra.capacity(cover, robust=True, recipients=1)
    assert room == stegra.capacity(cover, robust=True) - 24
    stego = stegra.hide(cover, {25 * "n": noise(room)}, IDENTITY.recipient, robust=True).data
    assert stegra.reveal(saved(opened(stego), "JPEG", quality=80), IDENTITY).data == noise(room)
    with pytest.raises(stegra.InputError, match="only one recipient"):
        stegra.hide(cover, "x", [IDENTITY, stegra.Identity()], robust=True)
    with pytest.raises(stegra.InputError, match="already holds a message for this recipient"):
        stegra.hide(stego, "new", IDENTITY.recipient, **ROOMY)
    replaced = stegra.hide(stego, "new", IDENTITY.recipient, replace=True, **ROOMY).data
    with pytest.raises(stegra.NoMessageError):
        stegra.reveal(saved(opened(replaced), "JPEG", quality=85), IDENTITY)


def test_keys_in_the_wrong_place_are_refused():
    with pytest.raises(stegra.InputError, match="passphrase is a public key"):
        stegra.hide(JPEG, "x", str(IDENTITY.recipient))
    with pytest.raises(stegra.InputError, match="not reveal"):
        stegra.reveal(JPEG, IDENTITY.recipient)
    with pytest.raises(stegra.InputError, match="empty"):
        stegra.hide(JPEG, "x", [])
    with pytest.raises(TypeError):
        stegra.hide(JPEG, "x", [IDENTITY, "a passphrase"])
    assert IDENTITY.text not in repr(IDENTITY)


@pytest.mark.parametrize("u", [0, 1, P - 1, P + 9, 2**255 + 9])
def test_a_public_key_that_no_identity_has_is_refused(u):
    with pytest.raises(stegra.InputError, match="not one that any identity has"):
        stegra.Recipient(recipients._encoded(u.to_bytes(32, "little"), "age"))


def test_keygen_is_private_and_replaces_nothing(command):
    public = command("keygen", "-o", "me").stdout.strip()
    assert stegra.Identity.load("me").recipient == stegra.Recipient(public)
    assert sys.platform == "win32" or os.stat("me").st_mode & 0o777 == 0o600
    assert "exists" in command("keygen", "-o", "me", status=1).stderr
    send(command, public)
    assert command("reveal", "out.jpg", "-i", "-", input=Path("me").read_bytes()).stdout == "hi"
    made = command("keygen", "-o", "-", "--json")
    assert json.loads(made.stderr)["recipient"] == str(stegra.Identity(made.stdout.splitlines()[1]).recipient)


@needs_age
def test_age_s_keys_work_and_age_accepts_ours(command):
    ran("age-keygen", "-o", "theirs")
    send(command, ran("age-keygen", "-y", "theirs").strip())
    assert command("reveal", "out.jpg", "-i", "theirs").stdout == "hi"
    public = command("keygen", "-o", "ours").stdout
    assert ran("age-keygen", "-y", "ours") == public
    assert ran("age", "-d", "-i", "ours", input=ran("age", "-a", "-r", public.strip(), input="plain")) == "plain"


@needs_ssh
def test_ssh_keys_work_and_a_locked_one_asks_for_its_passphrase(command):
    ssh_key("locked", "hush")
    send(command, ssh_key("open"), "locked.pub")
    assert command("reveal", "out.jpg", "-i", "open").stdout == "hi"
    assert "passphrase of locked is wrong" in command("reveal", "out.jpg", "-i", "locked", status=1).stderr
    status, shown = in_a_terminal(["reveal", "out.jpg", "-i", "locked"], [b"hush\n"])
    assert (status, shown.split()[-1]) == (0, b"hi")
    assert b"locked is encrypted" in shown
    ssh_key("other", kind="ecdsa")
    assert "another kind" in command("reveal", "out.jpg", "-i", "other", status=1).stderr
    Path("out.jpg").unlink()
    assert "use an age1 key" in send(command, "other.pub", status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_recipients(command, encoding):
    other = stegra.Identity()
    lines = ["# the team", str(other.recipient), "", f"  {IDENTITY.recipient} ", str(other.recipient)]
    Path("team").write_bytes("\r\n".join(lines).encode(encoding))
    IDENTITY.save("me")
    send(command, "team")
    assert command("reveal", "out.jpg", "-i", "me").stdout == "hi"
    assert stegra.reveal("out.jpg", other).text == "hi"


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        (f"hide cover.jpg --text x -o o.jpg -r {str(IDENTITY.recipient)[:-1]}", 1, "mistyped"),
        (f"hide cover.jpg --text x -o o.jpg -r {IDENTITY.text}", 1, "private key"),
        ("hide cover.jpg --text x -o o.jpg -r me", 1, "line 2: this is a private key"),
        ("hide cover.jpg --text x -o o.jpg -r missing", 1, "cannot read"),
        ("hide cover.jpg --text x -o o.jpg -r cover.jpg", 1, "not a public key"),
        ("hide cover.jpg --text x -o o.jpg -r empty", 1, "holds no key"),
        ("hide cover.jpg --text x -o public -r public --force", 1, "also an input"),
        ("hide cover.jpg --text x -o o.jpg -r public --passphrase-file me", 2, "not both"),
        ("reveal cover.jpg -i me", 1, "another identity"),
        ("reveal cover.jpg -i public", 1, "not an identity"),
        ("reveal cover.jpg -i me -o me --force", 1, "also an input"),
        (f"reveal cover.jpg -i {IDENTITY.text}", 1, "not a key"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_failure_says_why_and_never_shows_the_private_key(command, arguments, status, reason):
    IDENTITY.save("me")
    Path("public").write_text(str(IDENTITY.recipient))
    Path("empty").write_text("# nobody\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    said = command(*arguments.split(), status=status).output
    assert reason in said
    assert IDENTITY.text[16:] not in said
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def uniformity(rows):
    """The p-values of the digits of each place, and of each pair of neighbouring places, against uniform ones."""
    pairs = 3 * rows[:, :-1:2] + rows[:, 1::2]
    for values, kinds in ((rows, 3), (pairs, 9)):
        counts = np.stack([np.bincount(place, minlength=kinds) for place in values.T])
        each = stats.chisquare(counts, axis=1)
        yield stats.chi2.sf(each.statistic.sum(), len(counts) * (kinds - 1))
        yield min(each.pvalue.min() * len(counts), 1)


def is_square(number):
    """Jacobi's symbol, which is much quicker here than Euler's criterion."""
    top, bottom, sign = number % P, P, 1
    while top:
        twos = (top & -top).bit_length() - 1
        top >>= twos
        if (twos % 2 == 1 and bottom % 8 in (3, 5)) != (top % 4 == bottom % 4 == 3):
            sign = -sign
        top, bottom = bottom % top, top
    return sign == 1


def share_on_the_curve(keys):
    """Of uniform strings, half are the u of a point."""
    numbers = [int.from_bytes(key, "little") % 2**255 for key in keys]
    return stats.binomtest(sum(is_square(u**3 + A * u * u + u) for u in numbers), len(numbers))


def is_in_the_prime_subgroup(public):
    u = int.from_bytes(public, "little")
    return crypto_core_ed25519_is_valid_point(((u - 1) * pow(u + 1, -1, P) % P).to_bytes(32, "little"))


def test_20_000_heads_are_uniform_and_a_plain_x25519_key_is_not():
    random = Random(0)
    both = (IDENTITY.recipient, stegra.Recipient(recipients._encoded(monocypher.x25519_public_key(noise(32)), "age")))
    salts = [Lock.new(both, random).salt for _ in range(HEADS)]
    assert min(uniformity(np.frombuffer(b"".join(salts), np.uint8).reshape(HEADS, -1))) > 0.001
    representatives = [digits.from_unbiased(salt[:222], 3, 32) for salt in salts]
    assert share_on_the_curve(representatives).pvalue > 0.001
    bits = np.unpackbits(np.frombuffer(b"".join(representatives), np.uint8)).reshape(HEADS, 256)
    assert np.abs(bits.mean(axis=0) - 0.5).max() < 4.5 * 0.5 / HEADS**0.5
    # An analyst can apply Elligator too. Uniform strings then give each of the curve's eight cosets alike.
    points = [monocypher.elligator_map(representative) for representative in representatives[:2000]]
    assert points[0] == plain_reader.elligator(representatives[0])
    assert stats.binomtest(sum(map(is_in_the_prime_subgroup, points)), 2000, 1 / 8).pvalue > 0.001

    plain_keys = [monocypher.x25519_public_key(random.randbytes(32)) for _ in range(500)]
    assert share_on_the_curve(plain_keys).statistic == 1
    assert all(map(is_in_the_prime_subgroup, plain_keys))
    unpadded = np.array([digits.from_bytes(key, 3) for key in plain_keys])
    assert max(uniformity(unpadded)) < 1e-9


@pytest.mark.parametrize("count", [0, 1, 2], ids=["a Key", "one recipient", "two recipients"])
def test_the_heads_of_real_images_are_uniform_whether_they_are_used_or_not(count):
    credential = [stegra.Identity().recipient for _ in range(count)] or stegra.Key()
    heads = []
    for index in range(24):
        stego = stegra.hide(saved(photo(size=(100 + index, 90))), "x", credential, "hill", **ROOMY)
        carrier = carriers.of(files.read(stego.data, "png"))
        heads.append([envelope.read_head(carrier, head) for head in range(3)])
    for one_head in np.swapaxes(heads, 0, 1):
        assert stats.chisquare(np.bincount(one_head.ravel())).pvalue > 1e-6
        assert (one_head != one_head[0]).any(axis=0).all()


def test_an_ordinary_hide_imports_nothing_for_recipients_or_albums():
    python = [sys.executable, "-X", "importtime", "-m", "stegra"]
    arguments = ["hide", "cover.jpg", "--text", "x", "-o", "o.jpg", "--allow-detectable"]
    imported = subprocess.run([*python, *arguments], capture_output=True, text=True, check=True).stderr
    assert not [name for name in ("monocypher", "nacl", "bech32", "raptorq") if name in imported]
