"""Compares the filters of docs/operations.md with ImageMagick 7 and OpenCV on a real photo.

It fails beyond the stated tolerance.
"""

import cv2
import numpy as np

from measure import row
from references import Comparison, compare_all


def neighbourhoods(comparison: Comparison) -> None:
    for sigma, angle in [(0.5, 0), (3, 30), (10, -120), (10, 45), (40, 200)]:
        expected = comparison.magick(f"-motion-blur 0x{sigma}{angle:+}")
        comparison.check(f"motion-blur:sigma={sigma},angle={angle},space=encoded", expected, 1e-5)
    comparison.check(
        "motion-blur:sigma=3", comparison.magick("-colorspace RGB -motion-blur 0x3+0 -colorspace sRGB"), 1e-5
    )
    for angle in (5, 40):
        # A sample halfway between two pixels may take either.
        expected = comparison.magick(f"-rotational-blur {angle}")
        comparison.check(
            f"rotational-blur:angle={angle},sampling=sparse,space=encoded", expected, 1e-5, stray_share=2e-3
        )
    comparison.check("despeckle", comparison.magick("-despeckle"), 1e-6)
    for threshold, softness in [(0.05, 0), (0.2, 0.3)]:
        # With a percent sign, ImageMagick would scale the softness by 655.35 too.
        expected = comparison.magick(f"-wavelet-denoise {threshold * 65535}x{softness}")
        comparison.check(f"wavelet-denoise:threshold={threshold},softness={softness}", expected, 1e-5)
    for radius in (1, 2, 3, 7, 12, 17, 24, 28):
        comparison.check(f"median:radius={radius}", cv2.medianBlur(comparison.photo, 2 * radius + 1) / 255, 1e-7)
    for sigma, spread, radius in [(3, 0.2, 0), (2, 0.05, 6), (10, 1, 0)]:
        step = f"bilateral:sigma={sigma},range={spread},radius={radius}"
        side = 2 * radius + 1 if radius else 0
        comparison.check(step, cv2.bilateralFilter(comparison.floats, side, spread, sigma), 2e-5)
        comparison.check(step, cv2.bilateralFilter(comparison.photo, side, 255 * spread, sigma) / 255, 0.51 / 255)
    comparison.check("convolve", comparison.magick("-morphology Convolve 3x3:0,-1,0,-1,5,-1,0,-1,0"), 1e-5)
    normalized = "-define convolve:scale=! -define convolve:bias=25% -morphology Convolve"
    for matrix in ["1 2 3 4 5;0 -1 9 0 2;7 0 0 1 -3", "1 0 -1;2 0 -2;1 0 -1"]:
        weights = matrix.replace(";", " ").split()
        expected = comparison.magick(f"{normalized} {len(weights) // 3}x3:{','.join(weights)}")
        comparison.check(f"convolve:matrix={matrix},scale=normalize,bias=0.25", expected, 1e-5)


def tones(comparison: Comparison) -> None:
    comparison.check("equalize", comparison.magick("-equalize"), 1e-4)
    for black, white in [(2, 1), (0, 0), (30, 20)]:
        expected = comparison.magick(f"-contrast-stretch {black}%x{white}%")
        comparison.check(f"contrast-stretch:black={black},white={white}", expected, 5e-5)
    for contrast, midpoint in [(3, 50), (20, 30), (-3, 50), (-10, 70)]:
        expected = comparison.magick(f"{'-' if contrast > 0 else '+'}sigmoidal-contrast {abs(contrast)}x{midpoint}%")
        comparison.check(f"sigmoid-contrast:contrast={contrast},midpoint={midpoint / 100}", expected, 1e-5)
    for brightness, saturation, hue in [(100, 150, 130), (60, 30, 10), (95, 100, 200)]:
        expected = comparison.magick(f"-modulate {brightness},{saturation},{hue}")
        comparison.check(
            f"modulate:brightness={brightness},saturation={saturation},hue={(hue - 100) * 1.8}", expected, 1e-5
        )
    comparison.check(
        "function:c0=0.1,c1=2,c2=-3,c3=4,c4=-2", comparison.magick("-function Polynomial -2,4,-3,2,0.1"), 1e-5
    )
    expected = comparison.magick("-function Sinusoid 3,-90,0.4,0.6")
    comparison.check("function:shape=sinusoid,frequency=3,phase=-90,amplitude=0.4,bias=0.6", expected, 1e-5)


def noise(comparison: Comparison) -> None:
    """The generators differ, so only the noise's mean and standard deviation can be compared."""
    for kind in ("gaussian", "uniform", "laplacian", "multiplicative", "impulse", "poisson"):
        ours = comparison.darkslide(f"noise:kind={kind},amount=0.5") - comparison.floats
        theirs = (
            comparison.magick(f"-seed 1 -attenuate {4 if kind == 'poisson' else 0.5} +noise {kind}") - comparison.floats
        )
        shift = float(np.mean(ours - theirs) / theirs.std())
        ratio = float(ours.std() / theirs.std())
        is_alike = abs(shift) < 0.01 and abs(ratio - 1) < 0.01
        if not is_alike:
            comparison.failed = True
        row(f"noise:kind={kind}", f"means {shift:+.4f} standard deviations apart, and those in a ratio of {ratio:.4f}")


if __name__ == "__main__":
    compare_all(__doc__, [neighbourhoods, tones, noise])
