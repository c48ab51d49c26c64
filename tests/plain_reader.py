"""A slow reader that follows docs/format.md line by line, and imports nothing of stegra."""

import hashlib
import hmac
import math
import struct
import unicodedata
import zlib
from contextlib import suppress
from fractions import Fraction
from itertools import product

import jpeglib
import numpy as np
import raptorq
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from cryptography.hazmat.primitives.ciphers.aead import AESGCMSIV
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from PIL import Image
from scipy.ndimage import gaussian_filter

BAND = [(u, v) for u, v in product(range(8), repeat=2) if 2 <= u + v <= 8]
LATTICES = [(0, 0), (0, 1), (1, 1), (1, 0)]
FRAMES = [(104, 2048, 2), (104, 2048, 6), (258, 4096, 2), (258, 4096, 4), (600, 8192, 6)]
PUBLIC = b"stegra head"
P, A = 2**255 - 19, 486662


def carriers(path):
    """Each as (number, its lattice, whether raster may use it) triples."""
    image = Image.open(path)
    if image.format == "JPEG":
        jpeg = jpeglib.read_dct(str(path))
        planes = [plane for plane in (jpeg.Y, jpeg.Cb, jpeg.Cr) if plane is not None]
        yield [(int(n), (r % 2, c % 2), (u, v) in BAND) for p in planes for (r, c, u, v), n in np.ndenumerate(p)]
        return
    pixels = np.atleast_3d(np.asarray(image)).astype(int)
    if image.mode.endswith("A"):
        pixels = pixels[..., :-1] * (pixels[..., -1:] > 0)
    if (pixels == pixels[..., :1]).all():
        pixels = pixels[..., :1]
    if image.mode.startswith("I") and not (pixels % 257).any():
        pixels //= 257
    yield [(int(n), (r % 2, c % 2), False) for (r, c, _), n in np.ndenumerate(pixels)]
    if pixels.shape[2] == 3:
        yield [(int(n), (r % 2, c % 2), False) for (r, c), n in np.ndenumerate(pixels[..., 1])]
    b = [[math.cos((2 * y + 1) * u * math.pi / 16) / 2 if u else math.sqrt(1 / 8) for y in range(8)] for u in range(8)]
    bases = [np.rint(4096 * np.outer(b[u], b[v])).astype(int) for u, v in BAND]
    corners = product(range(pixels.shape[2]), range(0, len(pixels) - 7, 8), range(0, pixels.shape[1] - 7, 8))
    blocks = [pixels[y : y + 8, x : x + 8, channel] for channel, y, x in corners]
    yield [((int((block * basis).sum()) + 3072) // 6144, None, True) for block in blocks for basis in bases]


def subkey(key, label):
    return hmac.digest(key, label.encode(), "sha256")


def words(key, label, n):
    stream = Cipher(algorithms.ChaCha20(subkey(key, label), bytes(16)), None).encryptor().update(bytes(4 * n))
    return struct.unpack(f"<{n}I", stream)


def permutation(key, label, n):
    return sorted(range(n), key=words(key, label, n).__getitem__)


def unmask(digits, m, key):
    return [(digit - word) % m for digit, word in zip(digits, words(key, "mask", len(digits)), strict=True)]


def image_key(passphrase, salt):
    if isinstance(passphrase, bytes):
        return hmac.digest(passphrase, salt, "sha256")
    stretcher = Argon2id(salt=salt, length=32, iterations=3, lanes=4, memory_cost=65536)
    return stretcher.derive(unicodedata.normalize("NFC", passphrase).encode())


def elligator(representative):
    r = int.from_bytes(representative, "little") % 2**254
    w = -A * pow(1 + 2 * r * r, -1, P) % P
    is_square = pow(w**3 + A * w * w + w, (P - 1) // 2, P) != P - 1
    return (w if is_square else (-A - w) % P).to_bytes(32, "little")


def shared_key(identity, representative):
    point = identity.exchange(X25519PublicKey.from_public_bytes(elligator(representative)))
    extracted = hmac.digest(representative + identity.public_key().public_bytes_raw(), point, "sha256")
    return hmac.digest(extracted, b"stegra recipient\x01", "sha256")


def unseal(key, sealed, header):
    return AESGCMSIV(subkey(key, "seal")).decrypt(bytes(12), sealed, header)


def group(m):
    choices = [(d, (m**d).bit_length() - 1) for d in range(1, 16)]
    return max((choice for choice in choices if choice[1] <= 24), key=lambda c: (Fraction(c[1], c[0]), -c[0]))


def to_bytes(digits, m, n):
    d, b = group(m)
    values = [sum(digit * m**i for i, digit in enumerate(digits[at : at + d])) for at in range(0, len(digits), d)]
    return (sum(value % 2**b << b * i for i, value in enumerate(values)) % 256**n).to_bytes(n, "little")


def halves(node):
    cut = len(node) - len(node) // 2
    return node[:cut], node[cut:]


def paired(node, combine):
    first, second = halves(node)
    return [combine(a, b) for a, b in zip(first, second, strict=False)] + first[len(second) :]


def message_places(n, k):
    def polarised(node):
        if len(node) < 2:
            return node
        lesser = paired(node, lambda a, b: a * b // 2**30)[: len(node) // 2]
        return polarised(paired(node, lambda a, b: a + b - a * b // 2**30)) + polarised(lesser)

    values = polarised([k * 2**30 // n] * n)
    chosen = set(sorted(range(n), key=lambda i: -values[i])[:k])
    return [i in chosen for i in range(n)]


def walk(word, is_message, m, wanted=True):
    if len(set(is_message)) == 1:
        return word if is_message[0] == wanted else []
    first, second = halves(is_message)
    return walk(paired(word, lambda a, b: (a + b) % m), first, m, wanted) + walk(halves(word)[1], second, m, wanted)


def extract(numbers, m, count, key):
    segments = math.ceil(len(numbers) / 2**18)
    rows = len(numbers) // (64 * segments)
    order, places = permutation(key, "order", 64 * rows), message_places(64 * rows, math.ceil(count / segments))
    digits = []
    for s in range(segments):
        runs = [r * segments + (turn + s) % segments for r, turn in enumerate(words(key, "turns", rows))]
        joined = [number for j in runs for number in numbers[64 * j : 64 * j + 64]]
        digits += walk([joined[i] % m for i in order], places, m)
    return unmask(digits[:count], m, key)


def keys_of_identity(identity, head, t):
    digits = head(0)[:81] + head(1)
    representative = (sum(digit * 3**i for i, digit in enumerate(digits)) % 2**256).to_bytes(32, "little")
    shared = shared_key(identity, representative)
    for j in range(1, min(t // 2, 21)):
        slot = head(j) if j > 1 else [0] * 141
        yield subkey(bytes(unmask(slot, 3, shared)), "image")


def open_envelope(carrier, passphrase):
    numbers = [number for number, _, _ in carrier]
    h = min(len(numbers) // 4, max(len(numbers) // 64, 2**12), 2**17) // 64 * 64
    t = len(numbers) // h

    def positions(j):
        return [i * t + (word + j) % t for i, word in enumerate(words(PUBLIC, "positions", h))]

    def head(j):
        return extract([numbers[at] for at in positions(j)], 3, 141, PUBLIC)

    first = head(0)
    is_identity = isinstance(passphrase, X25519PrivateKey)
    for key in keys_of_identity(passphrase, head, t) if is_identity else [image_key(passphrase, bytes(first[:81]))]:
        header = to_bytes(unmask(first[81:], 3, subkey(key, "header")), 3, 11)
        zero, version, m, layout, length = struct.unpack(">IBBBI", header)
        if not zero:
            break
    if zero or version != 1:
        return None
    recipients, layout = divmod(layout, 8)
    d, b = group(m)
    count, keys = math.ceil(8 * length / b) * d, [subkey(key, f"body {i}") for i in range(4)]
    if layout == 1:
        digits = extract(numbers, m, count, keys[0])
    elif layout == 4:
        digits = []
        for i, place in enumerate(LATTICES):
            lattice = [number for number, where, _ in carrier if where == place]
            digits += extract(lattice, m, count * (i + 1) // 4 - count * i // 4, keys[i])
    else:
        taken = {at for j in range(recipients + 1) for at in positions(j)}
        digits = unmask(
            [n for at, (n, _, usable) in enumerate(carrier) if usable and at not in taken][:count], m, keys[0]
        )
    return unseal(key, to_bytes(digits, m, length), header)


def corrected(beliefs, is_message):
    """Successive cancellation. A belief above zero is for the bit 0."""
    if len(set(is_message)) == 1:
        return [int(belief < 0 and not is_message[0]) for belief in beliefs]
    first, second = halves(is_message)
    sums = corrected(paired(beliefs, lambda a, b: math.copysign(min(abs(a), abs(b)), a * b)), first)
    seconds = corrected([b + a * (1 - 2 * s) for a, b, s in zip(*halves(beliefs), sums, strict=True)], second)
    return [s ^ b for s, b in zip(sums, seconds, strict=True)] + seconds


def open_lattice(path, passphrase):
    luma = np.asarray(Image.open(path).convert("L"), float)

    def waves(length):
        u, y = np.ogrid[:512, :length]
        return np.where(u == 0, 1, np.sqrt(2) * np.cos(np.pi * u * (2 * y + 1) / (2 * length))) * (u < length)

    height, width = luma.shape
    c = 256 / luma.size * waves(height) @ luma @ waves(width).T
    c[1::2] *= np.sign(c[1, 0])
    c[:, 1::2] *= np.sign(c[0, 1])
    if c[1, 0] > c[0, 1]:
        c, height, width = c.T, width, height
    signs = bytes(int(c[u, v] > 0) for u, v in product(range(11), repeat=2) if 1 <= u + v <= 10)
    is_identity = isinstance(passphrase, X25519PrivateKey)
    key = image_key(passphrase.public_key().public_bytes_raw() if is_identity else passphrase, b"robust" + signs)
    ratio = min(max(math.log2(width / height), -2), 2)
    u, v = np.mgrid[:512, :512].reshape(2, -1)
    for (size, n, g), a in product(FRAMES, {math.floor(ratio), math.ceil(ratio)}):
        listed = c.ravel()[np.argsort(u**2 * 2 ** (2 + a) + v**2 * 2 ** (2 - a), kind="stable")][400:]
        terms = listed[permutation(key, f"places {size} {a}", g * n)]
        terms *= 1 - 2 * (np.array(words(key, f"signs {size} {a}", g * n)) % 2)
        symbols, places = terms.reshape(g, n).sum(axis=0) / math.sqrt(g), message_places(n, n - 8 * size)
        for step in (14, 17, 20, 23, 26, 30, 35, 42, 50):
            phases = symbols / step - np.array(words(key, f"dither {size} {a}", n)) / 2**32
            data = np.packbits(walk(corrected(list(np.cos(2 * np.pi * phases)), places), places, 2, False)).tobytes()
            with suppress(InvalidTag):
                if is_identity:
                    padded = unseal(shared_key(passphrase, data[:32]), data[32:], b"")
                else:
                    padded = unseal(subkey(key, data[:8].hex()), data[8:], b"")
                return padded[2 : 2 + int.from_bytes(padded[:2])]
    return None


def whitened(luma):
    detail = luma - gaussian_filter(luma, 1.2)
    return detail / (gaussian_filter(detail**2, 2) + 2)


def folded_tiles(path):
    """Each tile that the picture may repeat, if its sides lie along the picture's."""
    image = Image.open(path).convert("F")
    if min(image.size) < 400:
        return
    plane = whitened(np.asarray(image))
    period = max(range(100, 280), key=lambda lag: np.mean(plane[:, lag:] * plane[:, :-lag]))
    for exact in period + np.linspace(-0.6, 0.6, 7):
        size = [int(side * 128 / exact) for side in image.size]
        cells = whitened(np.asarray(image.resize(size, box=(0, 0, *(side * exact / 128 for side in size)))))
        tile = np.zeros((128, 128))
        np.add.at(tile, tuple(np.indices(cells.shape) % 128), cells)
        yield from (np.rot90(face, turns) for face in (tile, tile.T) for turns in range(4))


def tiled_beliefs(path):
    public = b"stegra tile"
    pairs = [(u, v) for u, v in product(range(-63, 64), range(1, 64)) if u and u * u + v * v >= 18**2]
    u, v = np.array(sorted(pairs, key=lambda pair: pair[0] ** 2 + pair[1] ** 2)[:2304]).T
    signs = 1 - 2 * (np.array(words(public, "signs", 4608)) % 2)
    places = permutation(public, "places", 4608)
    pilots = signs * np.isin(range(4608), places[:512])
    best, beliefs = 0, None
    for tile in folded_tiles(path):
        values, products = np.fft.fft2(tile)[u, v], np.zeros((256, 129), complex)
        products[u, v] = values * (pilots[0::2] - 1j * pilots[1::2])
        fits = np.fft.irfft2(products)  # of the pilots, at each shift by half a cell
        if fits.max() > best:
            best, (y, x) = fits.max(), np.unravel_index(fits.argmax(), fits.shape)
            shifted = values * np.exp(2j * np.pi * (u * y + v * x) / 256)
            beliefs = list((np.stack([shifted.real, shifted.imag], axis=1).ravel() * signs)[places[512:]])
    return beliefs


def outputs(word):
    if len(word) == 1:
        return word
    return outputs(paired(word, lambda a, b: a ^ b)) + outputs(halves(word)[1])


def checked_frame(beliefs, size):
    n = len(beliefs)
    ranked = sorted(range(n), key=lambda i: sum(round(1000 * 2 ** (j / 4)) for j in range(12) if i >> j & 1))
    frozen = set(ranked[: n - 8 * size])
    bits = outputs(corrected(beliefs, [i in frozen for i in range(n)]))
    frame = np.packbits([bit for i, bit in enumerate(bits) if i not in frozen]).tobytes()
    return frame if zlib.crc32(frame[:-4]) == int.from_bytes(frame[-4:]) else None


def open_beacon(path, passphrase):
    """Of an image without transparency."""
    image, public = Image.open(path), b"stegra beacon"
    if image.mode != "RGB" or image.format == "JPEG":
        return None
    pixels = np.asarray(image, float)
    patches = [
        pixels[y : y + 8, x : x + 8] for y in range(0, image.height - 7, 8) for x in range(0, image.width - 7, 8)
    ]
    chosen = [patches[i] for i in permutation(public, "patches", len(patches))[:4096]]
    window = np.sin(np.pi * (np.arange(8) + 0.5) / 8) / 2
    means = np.einsum("nyxc,y,x->nc", chosen, window, window)
    readings = (means @ [[1, 1], [0, -2], [-1, 1]] / np.sqrt([2, 6])).ravel()
    beliefs, bits = [0.0] * 2048, permutation(public, "bits", 2048)
    for i, (reading, word) in enumerate(zip(readings, words(public, "dither", len(readings)), strict=True)):
        beliefs[bits[i % 2048]] += math.cos(2 * math.pi * (reading / 12 - word / 2**32))
    is_identity = isinstance(passphrase, X25519PrivateKey)
    for recipients in (1, 2, 3) if is_identity else (0,):
        size = (17, 44, 72, 100)[recipients]
        if frame := checked_frame(beliefs, size + 37):
            salt = [int.from_bytes(frame[:size], "little") // 3**i % 3 for i in range(81 + 141 * recipients)]
            heads = [salt[:81], *(salt[81 + 141 * j :][:141] for j in range(recipients))]
            keys = (
                keys_of_identity(passphrase, heads.__getitem__, 2 * len(heads))
                if is_identity
                else [image_key(passphrase, bytes(salt))]
            )
            for key in keys:
                with suppress(InvalidTag):
                    return b"\4" + unseal(subkey(key, "beacon"), frame[size:-4], b"")
    return None


def open_tiled(path, passphrase):
    if not (beliefs := tiled_beliefs(path)):
        return None
    for size in (104, 168, 232, 262):
        if (frame := checked_frame(beliefs, size)) and frame[0] == 1:
            with suppress(InvalidTag):
                if isinstance(passphrase, X25519PrivateKey):
                    padded = unseal(shared_key(passphrase, frame[1:33]), frame[33:-4], frame[:33])
                else:
                    padded = unseal(image_key(passphrase, b"tiled" + frame[1:9]), frame[9:-4], frame[:9])
                return padded[1 : 1 + padded[0]]
    return None


def read(path, passphrase):
    """(kind, content), or None. A passphrase of bytes is a Key, and an X25519PrivateKey is an identity."""
    for carrier in carriers(path):
        with suppress(InvalidTag):
            if payload := open_envelope(carrier, passphrase):
                break
    else:
        payload = open_beacon(path, passphrase) or open_lattice(path, passphrase) or open_tiled(path, passphrase)
    return payload and unpacked(payload)


def read_robust(path, passphrase):
    """As `read`, for a large image in which an envelope would take long to look for."""
    payload = open_tiled(path, passphrase) or open_lattice(path, passphrase)
    return payload and unpacked(payload)


def read_album(paths, passphrase):
    """Of the parts of one album."""
    symbols = {}
    for kind, part in (read(path, passphrase) for path in paths):
        assert kind == 6
        _, length, size, _, _, first = struct.unpack(">8sIHHBI", part[:21])
        symbols |= {first + i: part[21 + i * size :][:size] for i in range((len(part) - 21) // size)}
    decoder = raptorq.Decoder.with_defaults(length, size)
    for number, symbol in symbols.items():
        if coded := decoder.decode(number.to_bytes(4) + symbol):
            return unpacked(coded[16:]) if hashlib.sha256(coded[16:]).digest()[:16] == coded[:16] else None
    return None


def unpacked(payload):
    return payload[0] & 0x7F, zlib.decompress(payload[1:], -15) if payload[0] & 0x80 else payload[1:]
