"""What the benchmarks share: running the product and its peers, and the test photos."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import skimage.data
import tifffile
from numpy.typing import NDArray
from PIL import Image

TEN_STEPS = [
    "exposure:ev=0.3",
    "blur:sigma=1",
    "local-contrast",
    "unsharp:sigma=2",
    "shuffle:order=bgra",
    "value-invert",
    "blur:sigma=8",
    "unsharp:sigma=4",
    "value-invert",
    "exposure:ev=-0.2",
]

Command = Sequence[str | Path]


def flags(steps: Sequence[str]) -> list[str]:
    return [word for step in steps for word in ("-f", step)]


def row(work: str, result: str) -> None:
    print(f"| {work} | {result} |", flush=True)


def percentile(values: Sequence[float], share: float) -> float:
    return float(np.quantile(values, share, method="inverted_cdf"))


def tiled_photo(width: int, height: int) -> NDArray[np.uint8]:
    """NASA's public-domain astronaut, repeated: dense in edges, and the same on every machine."""
    return np.tile(skimage.data.astronaut(), (height // 512 + 1, width // 512 + 1, 1))[:height, :width]


def run_once(command: Command) -> tuple[float, int]:
    """A whole process: its seconds, and its peak resident bytes."""
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024


def seconds(command: Command, runs: int = 5) -> float:
    """The median of whole processes, after one that warms the caches."""
    return statistics.median([run_once(command)[0] for _ in range(runs + 1)][1:])


@dataclass
class Bench:
    binary: Path
    folder: Path

    def json(self, *arguments: str | Path) -> Any:
        return json.loads(subprocess.run([self.binary, *arguments, "--json"], check=True, capture_output=True).stdout)

    def kernels(self, steps: Sequence[str], photo: Path) -> tuple[float, float]:
        """The median time of the steps' kernels, and of one copy, in milliseconds."""
        report = self.json("bench", photo, "--frames", "15", *flags(steps))
        times = [sum(kernel["ms"] for kernel in frame["kernels"] if kernel["step"]) for frame in report["frames"]]
        return statistics.median(times), report["copy_ms"]

    def export(self, source: Path, *options: str) -> list[str | Path]:
        return [self.binary, "export", source, "-o", self.folder / "out.jpg", "--overwrite", *options]

    def jpeg(self, width: int = 6000, height: int = 4000) -> Path:
        path = self.folder / f"{width}x{height}.jpg"
        if not path.exists():
            Image.fromarray(tiled_photo(width, height)).save(path, quality=92, subsampling="4:2:0")
        return path

    def float_tiff(self, alpha: float) -> Path:
        path = self.folder / f"alpha-{alpha}.tif"
        if not path.exists():
            pixels = np.dstack([tiled_photo(6000, 4000) / 255, np.full((4000, 6000), alpha)]).astype(np.float32)
            tifffile.imwrite(path, pixels, photometric="rgb", extrasamples=["unassalpha"], rowsperstrip=64)
        return path
