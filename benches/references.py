"""Compares each filter with its reference program on a real photo, and fails beyond the stated tolerance.

Needs ImageMagick 7 (`magick`), `gegl`, and OpenCV. The test suite checks the same formulas without them.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import skimage.data
import tifffile
from numpy.typing import NDArray

from measure import row

Pixels = NDArray[np.float32]


class Comparison:
    def __init__(self, binary: str, folder: Path) -> None:
        self.binary = binary
        self.source = folder / "in.tif"
        self.out = folder / "out.tif"
        self.failed = False
        # ImageMagick's local contrast gives NaN for black.
        self.photo = np.maximum(skimage.data.astronaut()[:500, :491], 1)
        self.floats = (self.photo / 255).astype(np.float32)
        tifffile.imwrite(self.source, self.floats, photometric="rgb")

    def result(self, *command: str | Path) -> Pixels:
        self.out.unlink(missing_ok=True)
        subprocess.run(command, check=True, capture_output=True)
        return np.asarray(tifffile.imread(self.out)[..., :3], np.float32)

    def darkslide(self, step: str) -> Pixels:
        return self.result(self.binary, "export", self.source, "-o", self.out, "-f", step)

    def magick(self, options: str) -> Pixels:
        floats = ["-define", "quantum:format=floating-point", "-depth", "32", "-compress", "none"]
        return self.result("magick", self.source, *options.split(), *floats, self.out)

    def check(self, step: str, expected: NDArray[Any], tolerance: float, stray_share: float = 0) -> None:
        """Fails if more than `stray_share` of the samples are beyond the tolerance, or are not numbers."""
        error = np.abs(self.darkslide(step) - expected)
        stray = float(np.mean(~(error <= tolerance)))
        if stray > stray_share:
            self.failed = True
        row(step, f"largest difference {error.max():.1e}, {stray:.4%} beyond {tolerance:g}")


def compare_all(description: str, groups: list[Callable[[Comparison], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("binary")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(arguments.binary, Path(folder))
        for group in groups:
            group(comparison)
    sys.exit(1 if comparison.failed else 0)


def neighbourhoods(comparison: Comparison) -> None:
    for radius, sigma in [(0, 0.5), (0, 2), (24, 8), (0, 32), (0, 100)]:
        expected = comparison.magick(f"-blur {radius}x{sigma}")
        comparison.check(f"blur:sigma={sigma},radius={radius},space=encoded", expected, 1e-5)
    comparison.check("blur:sigma=2", comparison.magick("-colorspace RGB -blur 0x2 -colorspace sRGB"), 1e-5)
    # A sample on the threshold may take either branch.
    comparison.check("unsharp:sigma=2", comparison.magick("-unsharp 0x2+1+0.05"), 2e-5, stray_share=1e-5)
    comparison.check("unsharp:sigma=5,gain=5,threshold=0", comparison.magick("-unsharp 0x5+5+0"), 6e-5)
    for radius, strength in [(10, 12.5), (50, -50), (100, 100)]:
        expected = comparison.magick(f"-local-contrast {radius}x{strength}")
        comparison.check(f"local-contrast:radius={radius},strength={strength}", expected, 2e-5)


def canny(comparison: Comparison) -> None:
    grey = cv2.cvtColor(comparison.photo, cv2.COLOR_RGB2GRAY)
    for (aperture, unit), norm in itertools.product([(3, 1), (5, 12), (7, 160)], ["l1", "l2"]):
        edges = cv2.Canny(grey, 30 * unit, 140 * unit, apertureSize=aperture, L2gradient=norm == "l2")
        step = f"canny:low={30 * unit},high={140 * unit},aperture={aperture},norm={norm}"
        comparison.check(step, edges[..., None] / 255, 0)


def padding(comparison: Comparison) -> None:
    pad: Any = np.pad
    for ours, theirs in [("constant", "constant"), ("replicate", "edge"), ("mirror", "symmetric"), ("wrap", "wrap")]:
        expected = pad(comparison.floats, ((3, 9), (1100, 0), (0, 0)), theirs)
        comparison.check(f"pad:left=1100,top=3,bottom=9,mode={ours}", expected, 0)


def greys(comparison: Comparison) -> None:
    for method in ("rec709-luma", "rec601-luma", "average", "brightness", "lightness", "rms"):
        expected = comparison.magick(f"-grayscale {method.replace('-', '')} -type TrueColor -set colorspace sRGB")
        comparison.check(f"black-white:method={method}", expected, 3e-6)
    for method in ("rec709", "rec601"):
        expected = comparison.magick(f"-grayscale {method}luminance -colorspace sRGB -type TrueColor")
        comparison.check(f"black-white:method={method}-luminance", expected, 3e-6)


def blending(comparison: Comparison) -> None:
    second = comparison.source.with_name("second.tif")
    tifffile.imwrite(second, 0.01 + 0.98 * comparison.floats[::-1][:200, :300], photometric="rgb")
    for mode in ("normal", "multiply", "screen", "overlay", "color-dodge", "difference", "exclusion"):
        theirs = mode.replace("normal", "over").replace("-", "")
        expected = comparison.magick(f"{second} -geometry +30+70 -compose {theirs} -composite")
        comparison.check(f"composite:size=actual,left=30,top=70,mode={mode},second={second}", expected, 1e-5)


def value_invert(comparison: Comparison) -> None:
    # GEGL takes a float TIFF for linear light, so it gets 8 bits.
    bytes_in = comparison.source.with_name("bytes.tif")
    tifffile.imwrite(bytes_in, comparison.photo, photometric="rgb")
    expected = comparison.result("gegl", bytes_in, "-o", comparison.out, "--", "gegl:value-invert")
    comparison.check("value-invert", expected, 1e-6)


if __name__ == "__main__":
    compare_all(__doc__, [neighbourhoods, canny, padding, greys, blending, value_invert])
