"""The filters that finish a photo: their kernels, a drag through a whole edit, the brush, and denoising's quality."""

import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import skimage.data
from numpy.typing import NDArray
from PIL import Image

from measure import Bench, percentile, row

STEPS = [
    "denoise:luma=0.5,chroma=0.5",
    "white-balance:temperature=5000",
    "tone:shadows=50,highlights=-50,contrast=20",
    "clarity:amount=50",
    "dehaze:amount=50",
    "curves:master=0 0;0.3 0.25;1 1",
    "saturation:vibrance=30",
    "mixer:blue-chroma=30",
    "grading:shadows-amount=30",
    "sharpen:amount=50",
    "grain:amount=30",
    "heal:spots=0.3 0.3 0.01 0.33 0.3 1;0.6 0.7 0.02 0.5 0.7 1",
    "crop:left=100,top=100",
    "orient:turn=90",
    "straighten:angle=3",
    "lens:distortion=30,red=20,blue=-20",
    "resize:width=2000",
]


def step(name: str, *parts: dict[str, Any], **params: Any) -> dict[str, Any]:
    stored = {"filter": name, "params": {key.replace("_", "-"): value for key, value in params.items()}}
    return stored | ({"mask": {"parts": parts}} if parts else {})


def whole_edit(folder: Path, strokes: int) -> Path:
    """The second masked step has this many strokes, each 8% of the photo wide and about 30% long."""
    random = np.random.default_rng(1)
    paths = [
        random.random(2) + np.cumsum(random.normal(random.normal(0, 0.004, 2), 0.003, (50, 2)), 0)
        for _ in range(strokes)
    ]
    rows = [[0.04, 0.6, 0.3, float(index % 5 == 4), *path.ravel().round(5)] for index, path in enumerate(paths)]
    steps = [
        step("white-balance", temperature=5500),
        step("tone", contrast=20, highlights=-50, shadows=50, whites=10, blacks=-10),
        step("curves", master=[[0, 0], [0.3, 0.25], [0.7, 0.75], [1, 1]]),
        step("mixer", blue_chroma=30, orange_lightness=20),
        step("denoise", luma=0.3, chroma=0.5),
        step("unsharp"),
        step("exposure", {"kind": "linear"}, {"kind": "luminance", "combine": "intersect"}, ev=-0.7),
        step("saturation", {"kind": "brush", "params": {"strokes": rows}}, saturation=40),
    ]
    path = folder / f"{strokes}-strokes.json"
    path.write_text(json.dumps({"version": 1, "steps": steps}))
    return path


def drags(bench: Bench, view: str) -> None:
    for name, drag, strokes in [
        ("drag white balance", "1.temperature", 5),
        ("paint", "8.brush", 5),
        ("paint", "8.brush", 500),
    ]:
        recipe = whole_edit(bench.folder, strokes)
        report = bench.json("bench", bench.jpeg(), "--recipe", recipe, "--drag", drag, "--view", view, "--frames", "60")
        walls, levels = (
            [frame["wall_ms"] for frame in report["frames"]],
            sorted({frame["level"] for frame in report["frames"]}),
        )
        row(
            f"{name} in a whole edit with {strokes} strokes, {view} view",
            f"median {statistics.median(walls):.1f} ms, p95 {percentile(walls, 0.95):.1f} ms, levels {levels}; "
            f"exact {report['release']['exact_ms']:.0f} ms after release",
        )


def finishing_kernels(bench: Bench) -> None:
    for name in STEPS:
        ms, copy = bench.kernels([name], bench.float_tiff(1.0))
        row(name, f"{ms:.3f} ms, {ms / copy:.2f} copies")


def psnr(image: NDArray[Any], clean: NDArray[np.uint8]) -> float:
    return float(10 * np.log10(255**2 / np.mean((image.astype(float) - clean) ** 2)))


def denoising(bench: Bench) -> None:
    """Each program's best PSNR over a grid of its two strengths, on noise with a deviation of 15 levels."""
    import cv2

    source, out = bench.folder / "noisy.png", bench.folder / "denoised.png"

    def ours(luma: float, chroma: float) -> NDArray[np.uint8]:
        command: list[str | Path] = [bench.binary, "export", source, "-o", out, "--overwrite"]
        subprocess.run([*command, "-f", f"denoise:luma={luma},chroma={chroma}"], check=True)
        return np.asarray(Image.open(out))

    for name in ("astronaut", "chelsea", "coffee", "rocket"):
        clean = getattr(skimage.data, name)()
        noisy = np.clip(clean + np.random.default_rng(1).normal(0, 15, clean.shape), 0, 255).round().astype(np.uint8)
        Image.fromarray(noisy).save(source)
        best = max(psnr(ours(luma, chroma), clean) for luma in (0.4, 0.5) for chroma in (0.5, 0.6))
        bgr = noisy[..., ::-1].copy()
        peers = (
            cv2.fastNlMeansDenoisingColored(bgr, None, h, color) for h in range(3, 9) for color in (4, 6, 8, 11, 15)
        )
        row(f"denoise {name}", f"{best:.2f} dB; OpenCV {max(psnr(peer[..., ::-1], clean) for peer in peers):.2f} dB")
