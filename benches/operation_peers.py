"""Times NPP, CuPy and OpenCV's OpenCL path on one resident photo. Times are in milliseconds, by the peer's name."""

import ctypes
import os
import shutil
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workloads import random_matrix

# OpenCV looks only at the first platform unless it is told otherwise, and then runs on the CPU without a word.
os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":GPU:0")

import cupy
import cupyx.scipy.ndimage
import cv2

RUNS = 15
PATIENCE_S = 0.3
NPP_REPLICATE = 2
LUMA = (0.212656, 0.715158, 0.072186)


def median_ms(once: Callable[[], float]) -> float:
    """After a run that compiles and warms up. A slow peer gets fewer runs."""
    once()
    times = [once()]
    while len(times) < RUNS and sum(times) < PATIENCE_S * 1e3:
        times.append(once())
    return statistics.median(times)


def cuda_ms(work: Callable[[], object]) -> float:
    def once() -> float:
        start = cupy.cuda.Event()
        end = cupy.cuda.Event()
        start.record()
        work()
        end.record()
        end.synchronize()
        return float(cupy.cuda.get_elapsed_time(start, end))

    return median_ms(once)


def opencv_ms(work: Callable[[], object]) -> float:
    def once() -> float:
        cv2.ocl.finish()
        started = time.perf_counter()
        work()
        cv2.ocl.finish()
        return (time.perf_counter() - started) * 1e3

    return median_ms(once)


def npp_filters() -> ctypes.CDLL:
    """From the toolkit that `nvcc` belongs to, because CuPy's own has no NPP."""
    toolkit = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve().parents[1]
    core = min(toolkit.rglob("libnppc.so.*"), default="libnppc.so")
    filters = min(toolkit.rglob("libnppif.so.*"), default="libnppif.so")
    ctypes.CDLL(str(core), ctypes.RTLD_GLOBAL)
    return ctypes.CDLL(str(filters))


class Pair(ctypes.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = [("x", ctypes.c_int), ("y", ctypes.c_int)]


class StreamContext(ctypes.Structure):
    _fields_ = [
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("processors", ctypes.c_int),
        ("threads_per_processor", ctypes.c_int),
        ("threads_per_block", ctypes.c_int),
        ("shared_bytes", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("flags", ctypes.c_int),
        ("reserved", ctypes.c_int),
    ]


class Peers:
    def __init__(self, photo: NDArray[np.uint8]) -> None:
        self.photo = photo
        self.size = Pair(photo.shape[1], photo.shape[0])
        rgba = np.dstack([photo, np.full(photo.shape[:2], 255, np.uint8)]).astype(np.float32) / 255
        self.rgba = cupy.asarray(rgba)
        self.rgb = self.rgba[..., :3].copy()
        self.out = cupy.empty_like(self.rgba)
        if not cv2.ocl.useOpenCL():
            raise RuntimeError("OpenCV found no GPU")
        self.cv: Any = cv2
        self.cv_rgba = self.cv.UMat(rgba)
        self.cv_out = self.cv.UMat(rgba)
        self.library = npp_filters()
        card = cupy.cuda.runtime.getDeviceProperties(0)
        self.context = StreamContext(
            processors=card["multiProcessorCount"],
            threads_per_processor=card["maxThreadsPerMultiProcessor"],
            threads_per_block=card["maxThreadsPerBlock"],
            shared_bytes=card["sharedMemPerBlock"],
            major=card["major"],
            minor=card["minor"],
        )
        self.devices = (
            f"CUDA on {card['name'].decode()}, OpenCV {cv2.__version__} on {cv2.ocl.Device.getDefault().name()}"
        )

    def timers(self) -> dict[str, Callable[[], dict[str, float]]]:
        """By the names in `workloads.OPERATIONS`. Some operations have no peer."""
        return {
            "motion-blur, level": partial(self.motion_blur, sigma=10, degrees=0),
            "motion-blur, 30 degrees": partial(self.motion_blur, sigma=10, degrees=30),
            **{f"median, radius {radius}": partial(self.median, radius) for radius in (1, 2, 3, 5, 8)},
            "bilateral, radius 4": partial(self.bilateral, sigma=3, radius=4),
            "bilateral, radius 12": partial(self.bilateral, sigma=8, radius=12),
            **{f"convolve, {side} x {side}": partial(self.convolve, random_matrix(side)) for side in (3, 5, 9, 15)},
            "equalize": self.equalize,
            "sigmoid-contrast": partial(self.elementwise, "(tanhf(1.5f * (v - 0.5f)) + 0.635149f) * 0.787217f"),
            "function, polynomial": partial(self.elementwise, "v * v * (3 - 2 * v)"),
            "function, sinusoid": partial(self.elementwise, "0.5f * sinpif(2 * v) + 0.5f"),
            "noise, gaussian": self.noise,
        }

    def npp(self, name: str, *arguments: object) -> None:
        passed = [ctypes.c_void_p(each.data.ptr) if isinstance(each, cupy.ndarray) else each for each in arguments]
        if status := getattr(self.library, f"nppiFilter{name}_Ctx")(*passed, self.context):
            raise RuntimeError(f"NPP's {name} gave {status}")

    def bordered(self, name: str, source: Any, *arguments: object) -> float:
        pitch = source.strides[0]
        channels = source.shape[2]
        images = (source, pitch, self.size, Pair(0, 0), self.out, pitch, self.size)
        return cuda_ms(lambda: self.npp(f"{name}Border_32f_C{channels}R", *images, *arguments, NPP_REPLICATE))

    def convolve(self, matrix: NDArray[Any]) -> dict[str, float]:
        matrix = matrix.astype(np.float32)
        weights = cupy.asarray(matrix)
        height, width = matrix.shape
        shape = (weights, Pair(width, height), Pair(width // 2, height // 2))
        return {
            "NPP RGB": self.bordered("", self.rgb, *shape),
            "NPP RGBA": self.bordered("", self.rgba, *shape),
            "CuPy RGBA": cuda_ms(
                lambda: cupyx.scipy.ndimage.correlate(self.rgba, weights[..., None], self.out, "nearest")
            ),
            "OpenCV RGBA": opencv_ms(lambda: self.cv.filter2D(self.cv_rgba, -1, matrix, self.cv_out)),
        }

    def motion_blur(self, sigma: int, degrees: int) -> dict[str, float]:
        """With the taps that Darkslide takes."""
        steps = np.arange(5 * sigma + 1)
        x = np.rint(steps * np.cos(np.radians(degrees))).astype(int)
        y = np.rint(steps * np.sin(np.radians(degrees))).astype(int)
        matrix = np.zeros((y.max() + 1, x.max() + 1), np.float32)
        np.add.at(matrix, (y, x), np.exp(-0.5 * (steps / sigma) ** 2))
        if degrees:
            return self.convolve(matrix)
        row = (cupy.asarray(matrix), len(steps), 0)
        return {"NPP RGB": self.bordered("Row", self.rgb, *row), "NPP RGBA": self.bordered("Row", self.rgba, *row)}

    def npp_median(self, source: Any, radius: int) -> float:
        """Without the border, which this function of NPP's cannot continue."""
        pitch = source.strides[0]
        kind = f"32f_C{source.shape[2]}R"
        inner = Pair(self.size.x - 2 * radius, self.size.y - 2 * radius)
        window = Pair(2 * radius + 1, 2 * radius + 1)
        needed = ctypes.c_uint64()
        self.npp(f"MedianGetBufferSize_{kind}", inner, window, ctypes.byref(needed))
        scratch = cupy.empty(needed.value + 1, np.uint8)
        arguments = (source[radius:, radius:], pitch, self.out, pitch, inner, window, Pair(radius, radius), scratch)
        return cuda_ms(lambda: self.npp(f"Median_{kind}", *arguments))

    def median(self, radius: int) -> dict[str, float]:
        side = 2 * radius + 1
        times = {"NPP RGB": self.npp_median(self.rgb, radius), "NPP RGBA": self.npp_median(self.rgba, radius)}
        if radius <= 3:
            median = cupyx.scipy.ndimage.median_filter
            times["CuPy RGBA"] = cuda_ms(lambda: median(self.rgba, (side, side, 1), output=self.out, mode="nearest"))
        if radius <= 2:
            times["OpenCV RGBA"] = opencv_ms(lambda: self.cv.medianBlur(self.cv_rgba, side, self.cv_out))
        return times

    def bilateral(self, sigma: float, radius: int) -> dict[str, float]:
        source = self.cv.UMat(self.photo)
        out = self.cv.UMat(self.photo)
        variances = (ctypes.c_float(0.2**2), ctypes.c_float(sigma**2))
        return {
            "NPP RGB, a square": self.bordered("BilateralGauss", self.rgb, radius, 1, *variances),
            "OpenCV 8-bit RGB": opencv_ms(lambda: self.cv.bilateralFilter(source, 2 * radius + 1, 51, sigma, out)),
        }

    def equalize(self) -> dict[str, float]:
        """CuPy has no such function, so it gets a fused kernel on each side of its own histogram and sum."""

        def level(value: str) -> str:
            return f"__float2int_rn(__saturatef({value}) * 65535)"

        luma = " + ".join(f"{weight}f * {name}" for weight, name in zip(LUMA, "rgb", strict=True))
        levels = cupy.ElementwiseKernel("T r, T g, T b", "int32 level", f"level = {level(luma)}")
        look_up = cupy.ElementwiseKernel("T v, raw T table", "T out", f"out = i % 4 == 3 ? v : table[{level('v')}]")

        def work() -> None:
            totals = cupy.bincount(levels(*self.rgba.reshape(-1, 4).T[:3]), minlength=65536).cumsum()
            look_up(self.rgba, ((totals - totals[0]) / (totals[-1] - totals[0])).astype(np.float32), self.out)

        grey = self.cv.UMat(cv2.cvtColor(self.photo, cv2.COLOR_RGB2GRAY))
        out = self.cv.equalizeHist(grey)
        return {"CuPy RGBA": cuda_ms(work), "OpenCV 8-bit grey": opencv_ms(lambda: self.cv.equalizeHist(grey, out))}

    def elementwise(self, formula: str) -> dict[str, float]:
        kernel = cupy.ElementwiseKernel("T v", "T out", f"out = {formula}")
        return {"CuPy RGBA": cuda_ms(lambda: kernel(self.rgba, self.out))}

    def noise(self) -> dict[str, float]:
        def work() -> None:
            cupy.add(self.rgb, cupy.random.normal(0, 0.04, self.rgb.shape, np.float32), self.out[..., :3])

        return {"CuPy RGB": cuda_ms(work)}
