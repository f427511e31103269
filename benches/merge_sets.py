"""Made brackets, focus stacks and panoramas, of a scene whose light is known."""

import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

# Linear light, as rows of blue, green and red.
Light = NDArray[Any]


def encoded(light: Light) -> Light:
    light = np.clip(light, 0, 1)
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def linear(values: Light) -> Light:
    return np.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def scene(width: int, height: int) -> Light:
    """Discs of all sizes that hide each other, which has the statistics of a photo and never repeats."""
    random = np.random.default_rng(1)
    picture = np.full((height, width, 3), 120, np.uint8)
    count = width * height // 150
    radii = np.sort(np.minimum(3 / np.sqrt(random.random(count)), 200))[::-1]
    centres = random.random((count, 2)) * [width, height]
    colours = random.uniform(70, 200, (count, 1)) + random.uniform(-35, 35, (count, 3))
    for radius, (x, y), colour in zip(radii, centres, colours, strict=True):
        cv2.circle(picture, (int(x), int(y)), int(radius), colour.tolist(), -1, cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(linear(np.arange(256, dtype=np.float32) / 255)[picture], (0, 0), 0.7))


def write_all(folder: Path, name: str, count: int, frame: Callable[[int], Light]) -> list[Path]:
    table = (255 * encoded(np.arange(65536) / 65535) + 0.5).astype(np.uint8)

    def write(index: int) -> Path:
        path = folder / f"{name}-{index:02}.jpg"
        levels = table[(np.clip(frame(index), 0, 1) * 65535).astype(np.uint16)]
        options = [cv2.IMWRITE_JPEG_QUALITY, 97, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
        cv2.imwrite(str(path), levels, options)
        return path

    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as threads:
        return list(threads.map(write, range(count)))


def by_hand(light: Light, amount: float, scale: float = 1) -> Light:
    """Turned and shifted. An amount of 0 leaves it in place."""
    height, width = light.shape[:2]
    move = cv2.getRotationMatrix2D((width / 2, height / 2), 0.12 * amount, scale)
    move[:, 2] += [0.0021 * width * amount, -0.0013 * width * amount]
    return np.asarray(
        cv2.warpAffine(light, move, (width, height), flags=cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT)
    )


def bracket(folder: Path, width: int, height: int, count: int) -> tuple[list[Path], Light]:
    """Two stops apart, without EXIF. The light rises from left to right, and is the middle frame's."""
    reach = count - 1
    light = scene(width, height) * np.exp2(np.linspace(-reach, reach, width, dtype=np.float32))[None, :, None]
    return write_all(folder, "bracket", count, lambda i: by_hand(light, i - count // 2) * 2.0 ** (2 * i - reach)), light


def stack(folder: Path, width: int, height: int, count: int) -> tuple[list[Path], Light]:
    """A floor that recedes in as many steps as there are slices, with a post in front. The first slice is in place."""
    light = scene(width, height)
    edges = np.linspace(0, height, count + 1).astype(int)
    post = slice(2 * width // 5, width // 2)

    def blurred(part: Light, distance: int) -> Light:
        return cv2.GaussianBlur(part, (0, 0), min(1.2 * abs(distance), 8)) if distance else part

    def one(index: int) -> Light:
        picture = np.empty_like(light)
        for depth, (top, bottom) in enumerate(itertools.pairwise(edges)):
            start = max(top - 32, 0)
            picture[top:bottom] = blurred(light[start : bottom + 32], depth - index)[top - start : bottom - start]
        picture[:, post] = blurred(light[:, post], index)
        return by_hand(picture, index % 3 / 2, 1 - 0.002 * index)

    return write_all(folder, "stack", count, one), light


def panorama(folder: Path, width: int, height: int, columns: int, rows: int) -> list[Path]:
    """Views that overlap by a third, with unequal exposures and dark corners."""
    focal = 1.5 * width if rows == 1 else 2.5 * width
    # A wide view is drawn smaller and enlarged, or its scene would fill the memory.
    shrink = max(1, round((columns * rows * width * height / 6e7) ** 0.5))
    world = scene(int(width * (0.67 * columns + 0.8)) // shrink, int(height * (0.67 * rows + 0.8)) // shrink)
    x, y = np.meshgrid(*(np.arange(side, dtype=np.float32) - side / 2 + 0.5 for side in (width, height)))
    vignette = np.exp2(-2 * (x * x + y * y) / (width * width + height * height))[..., None]

    def view(index: int) -> Light:
        yaw = (index % columns - (columns - 1) / 2) * 0.67 * width / focal
        pitch = (index // columns - (rows - 1) / 2) * 0.67 * height / focal + 0.01 * (index % 2)
        sine, cosine = float(np.sin(pitch)), float(np.cos(pitch))
        down, ahead = y * cosine + focal * sine, focal * cosine - y * sine
        across = (np.arctan2(x, ahead) + yaw) * (focal / shrink) + world.shape[1] / 2
        below = np.arctan2(down, np.hypot(x, ahead)) * (focal / shrink) + world.shape[0] / 2
        return np.asarray(cv2.remap(world, across, below, cv2.INTER_CUBIC) * vignette * (0.85 + 0.15 * (index % 3)))

    return write_all(folder, "view", columns * rows, view)
