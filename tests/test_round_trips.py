import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from samples import KEY, NAMES, noise, opened, photo, pixels, real_files, saved

import stegra
from stegra.carriers.base import Domain
from stegra.imaging.formats.jpeg import Jpeg
from stegra.methods.registry import METHODS


def varied_cover(random):
    size = tuple(random.integers(1, 40 if random.random() < 0.15 else 150, 2).tolist())
    image = np.asarray(photo(NAMES[random.integers(4)], size, random.choice(["L", "RGB"]))).astype(int)
    kinds = [image, image, 0 * image + 77, 9 * image - 1000, random.integers(256, size=image.shape), 255 * (image % 2)]
    image = np.clip(kinds[random.integers(len(kinds))], 0, 255).astype(np.uint8)
    if random.random() < 0.5:
        return saved(image)
    return saved(image, "JPEG", quality=int(random.integers(20, 101)), progressive=bool(random.integers(2)))


@pytest.mark.parametrize("batch", range(10))
def test_what_capacity_promises_fits_and_all_else_is_exact_or_refused(batch):
    for seed in range(200 * batch, 200 * batch + 200):
        random = np.random.default_rng(seed)
        cover, rate = varied_cover(random), random.choice([None, None, 0.1, 1.0, 5.0])
        options = {"max_rate": rate, "allow_detectable": seed % 3 == 0}
        try:
            promised = stegra.capacity(cover, **options)
        except stegra.ImageError:
            with pytest.raises(stegra.ImageError, match="any change would"):
                stegra.hide(cover, b"", KEY, **options)
            continue
        except stegra.CapacityError:
            promised = 0
        secret = random.bytes(random.choice([0, 1, promised // 3, promised, promised, 2 * promised + 50]))
        try:
            stego = stegra.hide(cover, secret, KEY, **options)
        except stegra.CapacityError:
            assert not promised or len(secret) > promised, seed
        else:
            assert stegra.reveal(stego.data, KEY).data == secret, seed
            assert stego.rate <= (rate or 0.4), seed


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize("name", NAMES)
def test_a_photo_holds_nine_tenths_of_the_stated_rate(name, format):
    cover = saved(photo(name, (512, 384)), format, quality=90)
    secret = noise(stegra.capacity(cover))
    stego = stegra.hide(cover, {"a name.pdf": secret}, KEY)
    assert 0.36 < stego.rate <= 0.4
    assert stegra.reveal(stego.data, KEY).files == {"a name.pdf": secret}


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize(
    ("method", "format"),
    [
        (name, "jpeg" if domain is Domain.JPEG else "png")
        for name, method in METHODS.items()
        for domain in method.domains
    ],
)
def test_every_method_is_read_without_being_named(method, format, mode):
    cover = photo(size=(157, 131), mode=mode)
    for secret in (b"", noise(stegra.capacity(cover, method, 0.4, format=format))):
        stego = stegra.hide(cover, secret, KEY, method, 0.4, format=format)
        assert (stego.method, stegra.reveal(stego.data, KEY).data) == (method, secret)


def test_a_secret_that_is_too_large_is_told_a_rate_that_works():
    with pytest.raises(stegra.CapacityError, match=r"needs .* holds") as refusal:
        stegra.hide(photo(), noise(1300), KEY)
    assert stegra.hide(photo(), noise(1300), KEY, max_rate=float(refusal.value.hint.split()[-1])).rate > 0.4


def test_an_image_may_be_a_path_bytes_a_pil_image_or_an_array(tmp_path):
    path = stegra.hide(np.asarray(photo()), "text", KEY).save(tmp_path / "stego.png")
    for source in (path, str(path), path.read_bytes(), Image.open(path), pixels(path.read_bytes())):
        assert stegra.reveal(source, KEY).text == "text"


def test_no_two_stego_images_are_alike():
    assert stegra.hide(photo(), "x", KEY).data != stegra.hide(photo(), "x", KEY).data


def test_threads_do_not_disturb_each_other():
    def trip(seed):
        cover = saved(photo(NAMES[seed % 4]), ("PNG", "JPEG")[seed % 2])
        return stegra.reveal(stegra.hide(cover, noise(60, seed), KEY).data, KEY).data

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(trip, range(24))) == [noise(60, seed) for seed in range(24)]


@pytest.mark.parametrize("format", ["PNG", "JPEG", "BMP", "PPM"])
def test_a_damaged_stego_never_gives_wrong_bytes(format):
    stego, random, failures = (
        stegra.hide(saved(photo(size=(96, 80)), format), noise(40), KEY, allow_detectable=True).data,
        np.random.default_rng(0),
        0,
    )
    for _ in range(250):
        if format == "PNG":  # its checksums would catch damage to the file before the envelope could
            samples = pixels(stego).copy()
            samples.ravel()[random.integers(samples.size, size=random.integers(1, 4))] ^= 1
            damaged = saved(samples)
        else:
            damaged = bytearray(stego)
            damaged[random.integers(len(stego))] ^= 1 << random.integers(8)
        try:
            assert stegra.reveal(bytes(damaged), KEY).data == noise(40)
        except stegra.StegoError:
            failures += 1
    assert failures > 100


@pytest.mark.parametrize("path", real_files(), ids=lambda path: path and os.path.basename(path))
def test_a_real_file_round_trips_or_gets_a_reason(path):
    try:
        stego = stegra.hide(path, "ten bytes.", KEY)
    except stegra.StegoError as error:
        assert "\n" not in str(error)
        return
    assert stegra.reveal(stego.data, KEY).text == "ten bytes."
    opened(stego.data).load()
    if stego.format == "jpeg" and not stego.notes:
        assert Jpeg(path.read_bytes()).write(Jpeg(path.read_bytes()).coefficients) == path.read_bytes()
