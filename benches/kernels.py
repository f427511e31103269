"""Times the kernels of docs/performance.md at 24 megapixels, beside NPP and OpenCV where those find a GPU."""

import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import photos
from measure import Bench, row
from workloads import BLURS, CORE_STACKS, FINISHING_STEPS, NEWER_STEPS


def npp_blur_times(folder: Path) -> dict[int, float]:
    """Milliseconds, by sigma. Empty where CUDA's compiler is not installed."""
    if not shutil.which("nvcc"):
        return {}
    program = folder / "npp_blur"
    source = Path(__file__).with_name("npp_blur.cu")
    subprocess.run(["nvcc", "-O2", source, "-lnppif", "-lnppc", "-o", program], check=True)
    lines = subprocess.check_output([program], text=True).splitlines()
    return {int(sigma): float(ms) for sigma, ms in map(str.split, lines)}


def opencv_canny() -> str:
    # OpenCV looks only at the first platform unless it is told otherwise, and then runs on the CPU without a word.
    os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":GPU:0")
    import cv2

    if not cv2.ocl.useOpenCL():
        return "OpenCV found no GPU"
    grey = cv2.UMat(cv2.cvtColor(photos.pixels(), cv2.COLOR_RGB2GRAY))  # type: ignore[call-overload, unused-ignore]
    edges = cv2.Canny(grey, 50, 150)
    times = []
    for _ in range(21):
        cv2.ocl.finish()
        started = time.perf_counter()
        cv2.Canny(grey, 50, 150, edges)
        cv2.ocl.finish()
        times.append((time.perf_counter() - started) * 1e3)
    return f"OpenCV on {cv2.ocl.Device.getDefault().name()} {statistics.median(times):.2f} ms"


def core(bench: Bench) -> None:
    opaque_photo = photos.float_tiff(bench.folder)
    clear_photo = photos.float_tiff(bench.folder, alpha=0.9)
    npp = npp_blur_times(bench.folder)
    for sigma, step in BLURS.items():
        opaque = bench.time_kernels([step], opaque_photo)
        clear = bench.time_kernels([step], clear_photo)
        result = f"{opaque.ms:.3f} ms ({clear.ms:.3f} with alpha)"
        if npp:
            result += f"; NPP {npp[sigma]:.2f} ms, {npp[sigma] / opaque.ms:.2f}x ({npp[sigma] / clear.ms:.2f}x)"
        row(f"blur, sigma {sigma}", result)
    for name, steps in CORE_STACKS.items():
        opaque = bench.time_kernels(steps, opaque_photo)
        clear = bench.time_kernels(steps, clear_photo)
        result = f"{opaque.ms:.3f} ms, {opaque.copies:.2f} copies of {opaque.copy_ms:.3f} ms"
        result += f" ({clear.copies:.2f} with alpha)"
        if name == "canny":
            result += f"; {opencv_canny()}"
        row(name, result)


def finishing(bench: Bench) -> None:
    for step in FINISHING_STEPS + NEWER_STEPS:
        cost = bench.time_kernels([step], photos.float_tiff(bench.folder))
        row(step, f"{cost.ms:.3f} ms, {cost.copies:.2f} copies")
