"""Measures the quality of denoising beside OpenCV's non-local means, on noise with a deviation of 15 levels.

Each program gets its best PSNR over a grid of its two strengths.
"""

import itertools
import subprocess

import numpy as np
import skimage.data
from numpy.typing import NDArray
from PIL import Image

from measure import Bench, row

Pixels = NDArray[np.uint8]


def psnr(image: Pixels, clean: Pixels) -> float:
    return float(10 * np.log10(255**2 / np.mean((image.astype(float) - clean) ** 2)))


def our_best(bench: Bench, noisy: Pixels, clean: Pixels) -> float:
    source = bench.folder / "noisy.png"
    output = bench.folder / "denoised.png"
    Image.fromarray(noisy).save(source)
    scores = []
    for luma, chroma in itertools.product((0.4, 0.5), (0.5, 0.6)):
        step = f"denoise:luma={luma},chroma={chroma}"
        subprocess.run([bench.binary, "export", source, "-o", output, "--overwrite", "-f", step], check=True)
        scores.append(psnr(np.asarray(Image.open(output)), clean))
    return max(scores)


def opencv_best(noisy: Pixels, clean: Pixels) -> float:
    import cv2

    bgr = noisy[..., ::-1].copy()
    scores = []
    for luma, chroma in itertools.product(range(3, 9), (4, 6, 8, 11, 15)):
        denoised = cv2.fastNlMeansDenoisingColored(bgr, None, luma, chroma)
        scores.append(psnr(denoised[..., ::-1].astype(np.uint8), clean))
    return max(scores)


def quality(bench: Bench) -> None:
    for name in ("astronaut", "chelsea", "coffee", "rocket"):
        clean = getattr(skimage.data, name)()
        noise = np.random.default_rng(1).normal(0, 15, clean.shape)
        noisy = np.clip(clean + noise, 0, 255).round().astype(np.uint8)
        row(f"denoise {name}", f"{our_best(bench, noisy, clean):.2f} dB; OpenCV {opencv_best(noisy, clean):.2f} dB")
