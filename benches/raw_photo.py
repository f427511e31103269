"""A 24 MP DNG as Adobe's converter writes one: tiles of lossless JPEG, a preview, and a real camera and lens."""

import functools
import io
import struct
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import photos

sys.path.append(str(Path(__file__).parents[1] / "tests/fixtures/cameras"))
from coding import BYTE, LONG, RATIONAL, SHORT, SIGNED_RATIONAL, Fields, Tiff, lossless_jpeg

WIDTH, HEIGHT, TILE = 6000, 4000, 256
BLACK, WHITE = 600, 15500
# From XYZ, in ten-thousandths: the Nikon D750 under illuminant A, and under D65.
TUNGSTEN = [10019, -4200, -32, -4773, 12481, 2572, -643, 1409, 8486]
DAYLIGHT = [9020, -2890, -715, -4535, 12436, 2348, -934, 1919, 7086]
SRGB_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
SRGB_TO_CAMERA = np.reshape(DAYLIGHT, (3, 3)) / 1e4 @ SRGB_TO_XYZ


@functools.cache
def tiles() -> list[bytes]:
    """The four that the photo repeats, a stop under white and with the noise of about ISO 400."""
    light = (photos.pixels(2 * TILE, 2 * TILE) / 255) ** 2.2 @ SRGB_TO_CAMERA.T
    y, x = np.indices(light.shape[:2])
    signal = 0.5 * (WHITE - BLACK) * light[y, x, y % 2 + x % 2]
    noisy = BLACK + np.random.default_rng(1).normal(signal, np.sqrt(25 + signal))
    samples = noisy.round().astype(np.uint16)
    return [lossless_jpeg(samples[y : y + TILE, x : x + TILE], 14) for y in (0, TILE) for x in (0, TILE)]


@functools.cache
def preview(width: int, height: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(photos.pixels(width, height)).reduce(4).save(file, "JPEG", quality=80)
    return file.getvalue()


def gain_maps() -> bytes:
    """One for each of Bayer's sites, of 17 by 13 points as Android's cameras write them."""
    v, u = np.mgrid[-1:1:13j, -1:1:17j]
    gains = (1 + 0.3 * (u * u + v * v)).astype(">f4").tobytes()
    opcodes = b""
    for top, left in np.ndindex(2, 2):
        fields = struct.pack(">10I4dI", top, left, HEIGHT, WIDTH, 0, 1, 2, 2, 13, 17, 1 / 12, 1 / 16, 0, 0, 1) + gains
        opcodes += struct.pack(">4I", 9, 0x01030000, 0, len(fields)) + fields
    return struct.pack(">I", 4) + opcodes


def fractions(numbers: list[int]) -> list[int]:
    return [part for number in numbers for part in (number, 10_000)]


def dng(folder: Path, warmth: int = 0, has_gain_maps: bool = False, width: int = WIDTH) -> Path:
    height = width * HEIGHT // WIDTH
    path = folder / f"raw-{warmth}-{has_gain_maps}-{width}.dng"
    if path.exists():
        return path
    tiff = Tiff()
    jpeg = preview(width, height)
    first_strip: Fields = {273: (LONG, [tiff.put(jpeg)]), 279: (LONG, [len(jpeg)])}
    chunks = [tiles()[y % 2 * 2 + x % 2] for y, x in np.ndindex(-(-height // TILE), -(-width // TILE))]
    numbers = {254: 0, 256: width, 257: height, 322: TILE, 323: TILE, 50714: BLACK, 50717: WHITE}
    image: Fields = {tag: (LONG, [number]) for tag, number in numbers.items()}
    image |= {tag: (SHORT, [number]) for tag, number in {258: 16, 259: 7, 262: 32803, 277: 1, 284: 1}.items()}
    image |= {324: (LONG, [tiff.put(chunk) for chunk in chunks]), 325: (LONG, [len(chunk) for chunk in chunks])}
    image |= {33421: (SHORT, [2, 2]), 33422: (BYTE, [0, 1, 1, 2])}
    if has_gain_maps:
        image[51009] = gain_maps()
    exposure: Fields = {
        0x829A: (RATIONAL, [1, 250]),
        0x829D: (RATIONAL, [4, 1]),
        0x8827: (SHORT, [400]),
        0x920A: (RATIONAL, [28, 1]),
        0xA434: "AF-S Nikkor 24-70mm f/2.8G ED",
    }
    neutral = SRGB_TO_CAMERA.sum(axis=1) * [1 - 0.02 * warmth, 1, 1 + 0.02 * warmth]
    numbers = {254: 1, 256: width // 4, 257: height // 4, 278: height // 4, 330: tiff.directory(image)}
    main: Fields = {tag: (LONG, [number]) for tag, number in (numbers | {34665: tiff.directory(exposure)}).items()}
    main |= {tag: (SHORT, [number]) for tag, number in {259: 7, 262: 6, 274: 1, 277: 3, 50778: 17, 50779: 21}.items()}
    main |= {
        258: (SHORT, [8, 8, 8]),
        271: "NIKON CORPORATION",
        272: "NIKON D750",
        50706: (BYTE, [1, 4, 0, 0]),
        50708: "Nikon D750",
        50721: (SIGNED_RATIONAL, fractions(TUNGSTEN)),
        50722: (SIGNED_RATIONAL, fractions(DAYLIGHT)),
        50728: (RATIONAL, fractions([round(1e4 * value) for value in neutral])),
    }
    path.write_bytes(tiff.finish(tiff.directory(main | first_strip)))
    return path
