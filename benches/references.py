"""Compares each filter with its reference program on a real photo, and fails beyond the stated tolerance.

Needs ImageMagick 7 (`magick`), `gegl`, and OpenCV. The test suite checks the same formulas without them.
"""

import itertools
import subprocess
import sys
import tempfile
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
        self.binary, self.source, self.out, self.failed = binary, folder / "in.tif", folder / "out.tif", False
        # ImageMagick's local contrast gives NaN for black.
        self.photo = np.maximum(skimage.data.astronaut()[:500, :491], 1)
        self.floats = (self.photo / 255).astype(np.float32)
        tifffile.imwrite(self.source, self.floats, photometric="rgb")

    def result(self, *command: str | Path) -> Pixels:
        self.out.unlink(missing_ok=True)
        subprocess.run(command, check=True, capture_output=True)
        return np.asarray(tifffile.imread(self.out)[..., :3], np.float32)

    def magick(self, options: str) -> Pixels:
        floats = ["-define", "quantum:format=floating-point", "-depth", "32", "-compress", "none"]
        return self.result("magick", self.source, *options.split(), *floats, self.out)

    def check(self, step: str, expected: NDArray[Any], tolerance: float, stray_share: float = 0) -> None:
        error = np.abs(self.result(self.binary, "export", self.source, "-o", self.out, "-f", step) - expected)
        stray = float(np.mean(~(error <= tolerance)))
        self.failed |= stray > stray_share
        row(step, f"largest difference {error.max():.1e}, {stray:.4%} beyond {tolerance:g}")


def compare(it: Comparison) -> None:
    for radius, sigma in [(0, 0.5), (0, 2), (24, 8), (0, 32), (0, 100)]:
        it.check(f"blur:sigma={sigma},radius={radius},space=encoded", it.magick(f"-blur {radius}x{sigma}"), 1e-5)
    it.check("blur:sigma=2", it.magick("-colorspace RGB -blur 0x2 -colorspace sRGB"), 1e-5)
    # A sample on the threshold may take either branch.
    it.check("unsharp:sigma=2", it.magick("-unsharp 0x2+1+0.05"), 2e-5, 1e-5)
    it.check("unsharp:sigma=5,gain=5,threshold=0", it.magick("-unsharp 0x5+5+0"), 6e-5)
    for radius, strength in [(10, 12.5), (50, -50), (100, 100)]:
        expected = it.magick(f"-local-contrast {radius}x{strength}")
        it.check(f"local-contrast:radius={radius},strength={strength}", expected, 2e-5)
    grey = cv2.cvtColor(it.photo, cv2.COLOR_RGB2GRAY)
    for (aperture, unit), norm in itertools.product([(3, 1), (5, 12), (7, 160)], ["l1", "l2"]):
        edges = cv2.Canny(grey, 30 * unit, 140 * unit, apertureSize=aperture, L2gradient=norm == "l2")
        it.check(f"canny:low={30 * unit},high={140 * unit},aperture={aperture},norm={norm}", edges[..., None] / 255, 0)
    pad: Any = np.pad
    for ours, theirs in [("constant", "constant"), ("replicate", "edge"), ("mirror", "symmetric"), ("wrap", "wrap")]:
        it.check(f"pad:left=1100,top=3,bottom=9,mode={ours}", pad(it.floats, ((3, 9), (1100, 0), (0, 0)), theirs), 0)
    for method in ("rec709-luma", "rec601-luma", "average", "brightness", "lightness", "rms"):
        expected = it.magick(f"-grayscale {method.replace('-', '')} -type TrueColor -set colorspace sRGB")
        it.check(f"black-white:method={method}", expected, 3e-6)
    for method in ("rec709", "rec601"):
        expected = it.magick(f"-grayscale {method}luminance -colorspace sRGB -type TrueColor")
        it.check(f"black-white:method={method}-luminance", expected, 3e-6)
    second = it.source.with_name("second.tif")
    tifffile.imwrite(second, 0.01 + 0.98 * it.floats[::-1][:200, :300], photometric="rgb")
    for mode in ("normal", "multiply", "screen", "overlay", "color-dodge", "difference", "exclusion"):
        theirs = mode.replace("normal", "over").replace("-", "")
        expected = it.magick(f"{second} -geometry +30+70 -compose {theirs} -composite")
        it.check(f"composite:size=actual,left=30,top=70,mode={mode},second={second}", expected, 1e-5)
    # GEGL takes a float TIFF for linear light, so it gets 8 bits.
    bytes_in = it.source.with_name("bytes.tif")
    tifffile.imwrite(bytes_in, it.photo, photometric="rgb")
    it.check("value-invert", it.result("gegl", bytes_in, "-o", it.out, "--", "gegl:value-invert"), 1e-6)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(sys.argv[1], Path(scratch))
        compare(comparison)
    sys.exit(comparison.failed)
