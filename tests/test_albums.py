"""One secret over many photos, and searching a folder."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from itertools import combinations
from pathlib import Path
from random import Random

import numpy as np
import pytest
from samples import IDENTITY, KEY, NAMES, noise, opened, photo, saved

import stegra
from stegra.container import envelope
from stegra.schemes import adaptive
from stegra.schemes.album import parts, pooling
from stegra.schemes.album.allocation import Allocator, PhotoCapacity, part_overhead
from stegra.schemes.album.parts import Part
from stegra.support import processes

ROOMY = {"allow_detectable": True}
SECRET = {"db.kdbx": noise(700)}
COVERS = [saved(photo(NAMES[index % 3], (160 + 16 * index, 144)), "JPEG", quality=92) for index in range(5)]
SPREAD = ["hide", "photos", "db.kdbx", "--spread", "--allow-detectable", "-r", "me.pub", "-o", "album"]


@pytest.fixture(scope="module")
def albums():
    """Two under one key and one under another, each with its secret and its spares."""
    plans = [(KEY, noise(700, 1), 2), (KEY, noise(500, 2), 1), (stegra.Key(), noise(600, 3), 1)]
    return [
        (secret, spare, [stego.data for stego in stegra.hide_album(COVERS, secret, key, spare, **ROOMY)])
        for key, secret, spare in plans
    ]


@pytest.fixture
def folder(command):
    """An identity stands for the passphrase, which would be stretched for each photo."""
    Path("photos/deep").mkdir(parents=True)
    for index, cover in enumerate(COVERS):
        Path("photos", "deep" if index == 4 else "", f"{index}.jpg").write_bytes(cover)
    Path("db.kdbx").write_bytes(SECRET["db.kdbx"])
    IDENTITY.save("me")
    Path("me.pub").write_text(str(IDENTITY.recipient))


@pytest.fixture
def in_this_process(folder, monkeypatch):
    """Workers take a second to start."""
    monkeypatch.setattr(processes, "pool", lambda total, cluster: nullcontext(processes.here))


def tree(top="."):
    return {str(path): path.is_file() and path.read_bytes() for path in Path(top).rglob("*")}


def cut(payload, rooms, spare, is_pooled=False):
    allocation = Allocator(rooms, spare, 0, is_pooled).allocate(len(payload))
    return parts.split(payload, allocation.symbol_bytes, list(allocation.counts.values()), spare), allocation


def test_any_two_photos_may_be_lost(albums):
    secret, spare, stegos = albums[0]
    for kept in combinations(stegos, len(COVERS) - spare):
        assert stegra.reveal_album(kept, KEY).data == secret


def test_too_few_parts_and_one_alone_say_what_is_missing(albums):
    stegos = albums[0][2]
    with pytest.raises(stegra.IncompleteAlbumError, match=r"found 2 parts .* about 1 more") as raised:
        stegra.reveal_album([stegos[1], stegos[2], stegos[1], COVERS[0]], KEY)
    assert (raised.value.found, raised.value.needed) == (2, 1)
    with pytest.raises(stegra.IncompleteAlbumError, match=r"1 part of album \w{8} \(701 bytes in 5 photos\)"):
        stegra.reveal(stegos[1], KEY)
    with pytest.raises(stegra.NoMessageError, match="no message"):
        stegra.reveal_album(stegos, stegra.Key())


def damaged(stego, random):
    kind = random.randrange(3)
    if kind == 0:
        return stego[: random.randrange(len(stego) // 2)]
    if kind == 1:
        return saved(opened(stego), "JPEG", quality=80)
    at = random.randrange(700, len(stego) // 2)
    return stego[:at] + random.randbytes(40) + stego[at + 40 :]


@pytest.mark.parametrize("seed", range(40))
def test_lost_doubled_damaged_and_foreign_photos_give_no_wrong_byte(albums, seed):
    random = Random(seed)
    images = [random.choice(COVERS), *random.sample(albums[2][2], random.randrange(6))]
    certain = []
    for secret, spare, stegos in albums[:2]:
        fates = random.choices(["kept", "doubled", "lost", "damaged"], [3, 1, 1.5, 1.5], k=len(stegos))
        for stego, fate in zip(stegos, fates, strict=True):
            images += (
                [damaged(stego, random)] if fate == "damaged" else {"kept": 1, "doubled": 2, "lost": 0}[fate] * [stego]
            )
        if fates.count("lost") + fates.count("damaged") <= spare:
            certain.append(secret)
    random.shuffle(images)
    try:
        revealed = stegra.reveal_album(images, KEY).data
    except stegra.NoMessageError:
        assert not certain
    except stegra.InputError as error:
        assert "2 albums" in str(error)
        assert all(sum(stego in images for stego in stegos) >= 2 for _, _, stegos in albums[:2])
    else:
        assert certain in ([], [revealed])
        assert revealed in (albums[0][0], albums[1][0])


@pytest.mark.parametrize("seed", range(60))
def test_what_an_album_promises_fits_and_survives_its_spares(seed):
    random = Random(seed)
    typical = 10 ** random.uniform(2, 4)
    limits = [int(typical * random.lognormvariate(0, 0.8)) for _ in range(random.randrange(3, 30))]
    is_pooled = seed % 2 == 0
    rooms = [PhotoCapacity(limit, limit if is_pooled else random.randrange(limit, 3 * limit)) for limit in limits]
    spare = random.randrange(3)
    allocator = Allocator(rooms, spare, 0, is_pooled)
    most = allocator.capacity()
    with pytest.raises(stegra.CapacityError):
        allocator.allocate(most + 1)
    for size in {most, random.randint(min(most, 1), most)} - {0}:
        payload = b"\0" + random.randbytes(size - 1)
        made, allocation = cut(payload, rooms, spare, is_pooled)
        held = [len(part.pack()) for part in made]
        assert all(size <= rooms[index].most for size, index in zip(held, allocation.counts, strict=True))
        assert allocation.deflection <= 1 or not is_pooled
        kept = [Part.unpack(part.pack()) for part in random.sample(made, len(made) - spare)]
        assert parts.joined(kept + kept[:1]).content == payload[1:]


@pytest.mark.parametrize("seed", range(30))
def test_a_part_that_was_altered_inside_its_seal_gives_no_wrong_byte(seed):
    random = Random(seed)
    made, _ = cut(b"\0" + noise(300), 4 * [PhotoCapacity(200, 200)], 1)
    outcomes = set()
    for at in (random.randrange(parts.HEADER_BYTES), random.randrange(parts.HEADER_BYTES, 100)):
        altered = bytearray(made[1].pack())
        altered[at] ^= 1 << random.randrange(8)
        try:
            for found in parts.by_album([made[0], Part.unpack(bytes(altered)), made[2]]).values():
                outcomes.add(parts.joined(found).content)
        except stegra.StegoError:
            outcomes.add("refused")
    assert "refused" in outcomes
    assert outcomes <= {"refused", noise(300)}


def test_5_mb_wastes_under_3_percent_and_survives_the_loss_of_the_largest_two():
    random = Random(0)
    rooms = [PhotoCapacity(size, size) for size in (random.randrange(180_000, 330_000) for _ in range(24))]
    payload = b"\0" + noise(5_000_000)
    made = sorted(cut(payload, rooms, 2)[0], key=lambda part: len(part.symbols))[:-2]
    assert sum(len(part.pack()) + envelope.OVERHEAD for part in made) < 1.03 * len(payload)
    assert parts.joined(made).content == payload[1:]


def test_photos_get_one_fill_and_pooling_limits_the_album():
    limits = np.array([20_000, 25_000, 30_000, 40_000])
    allocator = Allocator([PhotoCapacity(limit, limit) for limit in limits], 0, 0, is_pooled=True)
    assert allocator.capacity() == pytest.approx(limits.sum() * pooling.most_fill(4), rel=0.01)
    allocation = allocator.allocate(allocator.capacity())
    held = np.array(list(allocation.counts.values())) * allocation.symbol_bytes + part_overhead(0) + envelope.OVERHEAD
    assert held / (limits + envelope.OVERHEAD) == pytest.approx(4 * [pooling.most_fill(4)], rel=0.002)
    assert pooling.pooled(4 * [pooling.most_fill(4)]) == pytest.approx(1)
    assert 0.99 < allocation.deflection <= 1


def test_small_photos_are_left_out_only_when_they_would_cost_room():
    allocator = Allocator([*8 * [PhotoCapacity(300, 300)], PhotoCapacity(50_000, 50_000)], 0, 0, is_pooled=True)
    assert len(allocator.allocate(5_000).counts) == 9
    assert list(allocator.allocate(49_000).counts) == [8]


@pytest.mark.parametrize("is_pooled", [False, True])
def test_the_number_of_photos_that_is_asked_for_is_the_least_that_is_enough(is_pooled):
    def allocate(photos):
        return Allocator(photos * [PhotoCapacity(20_000, 20_000)], 2, 0, is_pooled).allocate(200_000)

    with pytest.raises(stegra.CapacityError) as raised:
        allocate(5)
    asked = int(raised.value.hint.split()[2])
    assert len(allocate(asked).counts) == asked
    with pytest.raises(stegra.CapacityError):
        allocate(asked - 1)


def test_the_default_limit_is_the_album_s_and_every_photo_has_its_own_salt(monkeypatch):
    covers = [saved(photo(name, (800, 640)), "JPEG", quality=92) for name in NAMES[:3]]
    room = stegra.album_capacity(covers)
    assert 0 < room < 0.8 * sum(map(stegra.capacity, covers))
    salts, embed = [], envelope.embed
    monkeypatch.setattr(envelope, "embed", lambda *given: salts.append(given[3].salt) or embed(*given))
    stegos = stegra.hide_album(covers, {"full.bin": noise(room)}, KEY)
    assert len(set(salts)) == len(salts) >= len(stegos)
    assert {stego.detection for stego in stegos} != {stegra.hide(covers[0], "x", KEY).detection}
    assert len({stego.detection for stego in stegos}) == 1
    assert stegra.reveal_album(stegos, KEY).data == noise(room)
    with pytest.raises(stegra.CapacityError):
        stegra.hide_album(covers, noise(room + 300), KEY)


def test_unusable_photos_are_named_and_left_out(albums):
    covers = [COVERS[0], b"junk", COVERS[0], albums[0][2][1], photo(size=(20, 20)), COVERS[2]]
    stegos = stegra.hide_album(covers, "short", KEY, max_rate=0.4)
    assert [stego.cover for stego in stegos] == [0, 5]
    reasons = ["1 was left out: the file is not an image", "copy of cover 0", "already holds", "4 was left out"]
    assert all(reason in " ".join(stegos[0].notes) for reason in reasons)
    assert stegra.reveal_album(stegos, KEY).text == "short"
    assert len(stegra.hide_album(covers[3:4], "again", KEY, replace=True, **ROOMY)) == 1
    with pytest.raises(stegra.CapacityError, match="none of the photos can be used"):
        stegra.hide_album([b"junk"], "short", KEY)


def failing_in(monkeypatch, cover, error):
    hide_within = adaptive.hide_within

    def hide_or_fail(capacity, opened, *others):
        if opened.file.data == cover:
            raise error
        return hide_within(capacity, opened, *others)

    monkeypatch.setattr(adaptive, "hide_within", hide_or_fail)


@pytest.mark.usefixtures("in_this_process")
class TestTheCommand:
    def test_an_album_comes_back_under_any_names_among_other_files(self, command):
        Path("photos/bad.jpg").write_text("junk")
        made = command(*SPREAD, "--spare", 2)
        assert "Spread over 5 photos" in made.stdout
        assert "bad.jpg was left out" in made.stderr
        assert sorted(tree("album")) == [
            f"album/{name}" for name in ["0.jpg", "1.jpg", "2.jpg", "3.jpg", "deep", "deep/4.jpg"]
        ]
        Path("album/0.jpg").write_bytes(COVERS[0])
        Path("album/1.jpg").write_bytes(b"\xff\xd8")
        Path("album/2.jpg").rename("album/attachment")
        shutil.copy("album/3.jpg", "album/3 again.jpg")
        Path("album/notes.txt").write_text("not an image")
        said = command("reveal", "album", "-i", "me", "-o", "copy.kdbx").stdout
        assert "Nothing in 2 of 6 images, of which 1 could not be read" in said
        assert Path("copy.kdbx").read_bytes() == SECRET["db.kdbx"]
        assert command("reveal", "album", "-i", "me", "-o", "-").stdout_bytes == SECRET["db.kdbx"]
        Path("db.kdbx").unlink()
        assert json.loads(command("reveal", "album", "-i", "me", "--json").stdout)[2]["files"] == ["db.kdbx"]
        Path("album/attachment").unlink()
        Path("album/deep/4.jpg").unlink()
        before = tree()
        said = command("reveal", "album", "-i", "me", "-o", "found", status=1).stderr
        assert "found 1 part of" in said
        assert "about 2 more" in said
        assert tree() == before

    def test_a_search_names_its_hits_and_counts_its_misses(self, command):
        Path("mixed").mkdir()
        for name, secret in (("a", SECRET), ("b", "a note"), ("c", noise(900))):
            stegos = stegra.hide_album(COVERS[:4], secret, IDENTITY.recipient, **ROOMY)
            for stego in stegos[:1] if name == "c" else stegos:
                stego.save(f"mixed/{name}{stego.cover}.jpg")
        stegra.hide(COVERS[0], {"evil\x1b[2J": b"1"}, IDENTITY.recipient, **ROOMY).save("mixed/single.jpg")
        shutil.copytree("photos", "mixed/others")
        before = tree()
        listed = command("reveal", "mixed", "-i", "me", "--list")
        assert all(word in listed.stdout for word in ("a0.jpg", "db.kdbx (700 bytes)", "secret.txt", "single.jpg"))
        assert "Nothing in 5 of 15 images." in listed.stdout
        assert "others" not in listed.output
        assert "\x1b" not in listed.output
        assert "warning: mixed/c0.jpg: found 1 part" in listed.stderr
        assert "evil" in command("reveal", "mixed/single.jpg", "-i", "me", "--list").stdout
        assert "3 secrets" in command("reveal", "mixed", "-i", "me", status=1).stderr
        assert tree() == before
        rows = json.loads(command("reveal", "mixed", "-i", "me", "-o", "found", "--json").stdout)
        assert [len(row.get("images", [0])) for row in rows if row["found"]] == [4, 4, 1, 1]
        assert Path("found/a0.jpg/db.kdbx").read_bytes() == SECRET["db.kdbx"]
        assert Path("found/b0.jpg/secret.txt").read_text() == "a note"
        assert sorted(os.listdir("found")) == ["a0.jpg", "b0.jpg", "single.jpg"]
        assert "exists" in command("reveal", "mixed", "-i", "me", "-o", "found", status=1).stderr
        assert command("reveal", "photos", "-i", "me", "--list", status=1).stderr.count("error:") == 1

    def test_capacity_gives_the_total_and_it_fits(self, command):
        options = ["--allow-detectable", "--spare", 1, "-r", "me.pub"]
        total = json.loads(command("capacity", "photos", *options, "--json").stdout)[0]["album_bytes"]
        assert f"{total:,} bytes  in total" in command("capacity", "photos", *options).stdout
        Path("db.kdbx").write_bytes(noise(total + 300))
        assert "use about 6 such photos" in command(*SPREAD, "--spare", 1, status=1).stderr
        Path("db.kdbx").write_bytes(noise(total))
        rows = json.loads(command(*SPREAD, "--spare", 1, "--json").stdout)
        rates = sorted(row["rate"] for row in rows)
        assert 0.38 < rates[2] <= rates[-1] <= 0.4  # the largest part may be lost, so filling it further adds nothing

    def test_a_photo_that_fails_late_is_left_out(self, command, monkeypatch):
        failing_in(monkeypatch, COVERS[3], stegra.CapacityError("too tight"))
        assert "3.jpg was left out: too tight" in command(*SPREAD).stderr
        assert stegra.reveal_album("album", IDENTITY).files == SECRET
        assert sorted(os.listdir("album")) == ["0.jpg", "1.jpg", "2.jpg", "deep"]

    @pytest.mark.parametrize("error", [KeyboardInterrupt(), stegra.ImageError("broken")], ids=["Ctrl-C", "failure"])
    @pytest.mark.parametrize("has_album", [False, True])
    def test_no_partial_album_is_left_and_an_old_one_stays(self, command, monkeypatch, error, has_album):
        if has_album:
            command(*SPREAD)
        before = tree()
        failing_in(monkeypatch, COVERS[3], error)
        command(*SPREAD, "--force", status=130 if isinstance(error, KeyboardInterrupt) else 1)
        assert tree() == before

    def test_files_that_were_replaced_come_back_if_the_last_cannot_be_placed(self, command):
        Path("album").mkdir()
        Path("album/0.jpg").write_text("old")
        Path("album/deep").write_text("a file where a folder must go")
        before = tree()
        assert "exists" in command(*SPREAD, status=1).stderr
        assert "cannot write" in command(*SPREAD, "--force", status=1).stderr
        assert tree() == before

    @pytest.mark.parametrize(
        ("arguments", "status", "reason"),
        [
            ("hide photos/0.jpg db.kdbx --spread -o o.jpg", 2, "needs a folder"),
            ("hide photos db.kdbx --spare 1 -o album", 2, "add --spread"),
            ("hide photos db.kdbx --spread --robust -o album", 2, "cannot be spread"),
            ("hide photos db.kdbx --spread -o photos --force -r me.pub", 1, "among the images"),
            ("hide photos db.kdbx --spread -o me -r me.pub", 1, "not a folder"),
            ("hide photos --text x --spread --spare 5 --allow-detectable -o album -r me.pub", 1, "about 6 such"),
            ("hide photos --text x --spread --spare 256 -o album -r me.pub", 1, "more than 255 spares"),
            ("hide photos --text x --spread --method hill -o album -r me.pub", 1, "not a method for JPEG"),
            ("reveal photos --list -o found", 2, "takes no -o"),
        ],
    )
    def test_a_failure_says_why_and_changes_no_file(self, command, arguments, status, reason):
        before = tree()
        assert reason in command(*arguments.split(), status=status).stderr
        assert tree() == before


def test_a_run_that_is_terminated_midway_leaves_no_album(folder):
    for index in range(150):
        Path(f"photos/copy {index}.jpg").write_bytes(COVERS[0])
    process = subprocess.Popen([sys.executable, "-m", "stegra", *SPREAD], stderr=subprocess.PIPE, text=True)
    while not list(Path().glob("album/.*/new/*")):
        assert process.poll() is None
        time.sleep(0.002)
    process.send_signal(signal.SIGTERM)
    assert "interrupted" in process.communicate(timeout=60)[1]
    assert not Path("album").exists()


def test_a_cluster_spreads_and_joins(folder, command):
    from distributed import LocalCluster

    options = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        command(*SPREAD, "--cluster", cluster.scheduler_address)
        command("reveal", "album", "-i", "me", "-o", "found/", "--cluster", cluster.scheduler_address)
    assert Path("found/db.kdbx").read_bytes() == SECRET["db.kdbx"]
