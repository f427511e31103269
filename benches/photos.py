"""The photos that the published figures are measured on. Each file is written once in a folder."""

import io
import os
import struct
from pathlib import Path

import numpy as np
import skimage.data
import tifffile
from numpy.typing import NDArray
from PIL import Image


def pixels(width: int = 6000, height: int = 4000) -> NDArray[np.uint8]:
    """NASA's public-domain astronaut, repeated: dense in edges, and the same on every machine."""
    return np.tile(skimage.data.astronaut(), (height // 512 + 1, width // 512 + 1, 1))[:height, :width]


def jpeg(folder: Path, width: int = 6000, height: int = 4000) -> Path:
    path = folder / f"{width}x{height}.jpg"
    if not path.exists():
        Image.fromarray(pixels(width, height)).save(path, quality=92, subsampling="4:2:0")
    return path


def float_tiff(folder: Path, alpha: float = 1.0) -> Path:
    path = folder / f"alpha-{alpha}.tif"
    if not path.exists():
        rgb = pixels() / 255
        rgba = np.dstack([rgb, np.full(rgb.shape[:2], alpha)]).astype(np.float32)
        tifffile.imwrite(path, rgba, photometric="rgb", extrasamples=["unassalpha"], rowsperstrip=64)
    return path


def camera_jpeg(folder: Path) -> Path:
    """24 MP, with the small preview in its EXIF that every camera writes."""
    path = folder / "camera.jpg"
    if not path.exists():
        preview = io.BytesIO()
        Image.open(jpeg(folder)).resize((160, 107)).save(preview, "JPEG")
        exif = exif_with_preview(preview.getvalue())
        segment = b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
        plain = jpeg(folder).read_bytes()
        path.write_bytes(plain[:2] + segment + plain[2:])
    return path


def exif_with_preview(preview: bytes) -> bytes:
    parts = [
        b"Exif\0\0II*\0",
        struct.pack("<I", 8),  # Where the first directory is.
        struct.pack("<HI", 0, 14),  # It is empty, and points to the second.
        struct.pack("<H", 2),  # The second has two entries:
        struct.pack("<HHII", 513, 4, 1, 44),  # where the preview is,
        struct.pack("<HHII", 514, 4, 1, len(preview)),  # and its length.
        struct.pack("<I", 0),  # There is no third.
        preview,
    ]
    return b"".join(parts)


def linked_copies(photo: Path, count: int) -> Path:
    """A folder beside the photo, with that many hard links to it."""
    folder = photo.with_name(f"{count} of {photo.stem}")
    if not folder.exists():
        folder.mkdir()
        for number in range(count):
            os.link(photo, folder / f"IMG_{number}.jpg")
    return folder
