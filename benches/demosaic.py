"""Mosaics photos into DNGs, and prints Darkslide's PSNR beside that of LibRaw's default demosaic.

    python3 benches/demosaic.py target/release/darkslide PHOTO...

Needs numpy, Pillow, tifffile and rawpy. Both programs get the same file, and neither changes its colours: black is 0,
the white balance is neutral, and the camera sees linear sRGB.
"""

import argparse
import json
import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import rawpy
import tifffile
from numpy.typing import NDArray
from PIL import Image

from measure import row

Floats = NDArray[np.float64]

PATTERNS = {
    "Bayer": ["RG", "GB"],
    "X-Trans": ["GGRGGB", "GGBGGR", "BRGRBG", "GGBGGR", "GGRGGB", "RBGBRG"],
}
XYZ_TO_SRGB = [32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570]
WHITE = 65535
# LibRaw fills the border with a plainer method, which is not what is being compared.
BORDER = 16


def to_linear(encoded: Floats) -> Floats:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def to_encoded(linear: Floats) -> Floats:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def write_dng(path: Path, linear: Floats, rows: list[str]) -> None:
    pattern = np.array([["RGB".index(letter) for letter in letters] for letters in rows], dtype=np.uint8)
    period = len(rows)
    ys, xs = np.indices(linear.shape[:2])
    samples = np.rint(linear[ys, xs, pattern[ys % period, xs % period]] * WHITE).astype(np.uint16)
    tags = [
        (33421, "H", 2, (period, period)),  # CFARepeatPatternDim
        (33422, "B", period * period, pattern.tobytes()),  # CFAPattern
        (50706, "B", 4, bytes([1, 4, 0, 0])),  # DNGVersion
        (50708, "s", 0, "Test camera"),  # UniqueCameraModel
        (50717, "I", 1, WHITE),  # WhiteLevel
        (50721, "2i", 9, [part for entry in XYZ_TO_SRGB for part in (entry, 10_000)]),  # ColorMatrix1
        (50728, "2I", 3, [1] * 6),  # AsShotNeutral
        (50778, "H", 1, 21),  # CalibrationIlluminant1: D65
    ]
    tifffile.imwrite(path, samples, photometric="cfa", metadata=None, extratags=[(*tag, True) for tag in tags])


def darkslide(binary: Path, dng: Path) -> Floats:
    recipe = dng.with_suffix(".json")
    output = dng.with_suffix(".tif")
    # LibRaw clips highlights by default.
    recipe.write_text(json.dumps({"version": 1, "steps": [{"filter": "raw", "params": {"highlights": "clip"}}]}))
    command = [binary, "export", dng, "--recipe", recipe, "--depth", "16", "--overwrite", "-o", output]
    subprocess.run([str(part) for part in command], check=True, stdout=subprocess.DEVNULL)
    return np.asarray(tifffile.imread(output)[..., :3] / WHITE)


def libraw(dng: Path) -> Floats:
    with rawpy.imread(str(dng)) as raw:
        linear = raw.postprocess(
            user_wb=[1, 1, 1, 1],
            output_color=rawpy.ColorSpace.raw,
            gamma=(1, 1),
            no_auto_bright=True,
            adjust_maximum_thr=0,
            output_bps=16,
        )
    return to_encoded(linear / WHITE)


def psnr(result: Floats, truth: Floats) -> float:
    error = (result - truth)[BORDER:-BORDER, BORDER:-BORDER]
    return float(-10 * np.log10(np.mean(error**2)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("darkslide", type=Path, help="the program")
    parser.add_argument("photos", type=Path, nargs="+", help="sRGB photos")
    parser.add_argument("--longest", type=int, help="first reduce each photo by a whole factor, to at most this side")
    arguments = parser.parse_args()

    columns = [f"{sensor}, {program}" for sensor in PATTERNS for program in ("Darkslide", "LibRaw")]
    row("Photo", *columns)
    print("|---" * (len(columns) + 1) + "|")
    table = []
    with tempfile.TemporaryDirectory() as folder:
        dng = Path(folder) / "mosaic.dng"
        for path in arguments.photos:
            photo = Image.open(path).convert("RGB")
            if arguments.longest:
                photo = photo.reduce(math.ceil(max(photo.size) / arguments.longest))
            truth = np.asarray(photo) / 255
            scores = []
            for pattern in PATTERNS.values():
                write_dng(dng, to_linear(truth), pattern)
                scores += [psnr(darkslide(arguments.darkslide, dng), truth), psnr(libraw(dng), truth)]
            row(f"{path.stem}, {photo.width} × {photo.height}", *[f"{score:.2f}" for score in scores])
            table.append(scores)
    row("Mean", *[f"{score:.2f}" for score in np.mean(table, axis=0)])


if __name__ == "__main__":
    main()
