"""Times NPP, CuPy and OpenCV's OpenCL path on one resident photo. Each function returns a description and its time."""

import ctypes
import os
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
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
    core, filters = (min(toolkit.rglob(f"lib{name}.so.*"), default=f"lib{name}.so") for name in ("nppc", "nppif"))
    ctypes.CDLL(str(core), ctypes.RTLD_GLOBAL)
    return ctypes.CDLL(str(filters))


class Pair(ctypes.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = [("x", ctypes.c_int), ("y", ctypes.c_int)]


class StreamContext(ctypes.Structure):
    _fields_ = [
        ("stream", ctypes.c_void_p),
        *[(name, ctypes.c_int) for name in ("device", "processors", "threads_per_processor", "threads_per_block")],
        ("shared_bytes", ctypes.c_size_t),
        *[(name, ctypes.c_int) for name in ("major", "minor", "flags", "reserved")],
    ]


class Peers:
    def __init__(self, photo: NDArray[np.uint8]) -> None:
        self.photo, self.size = photo, Pair(photo.shape[1], photo.shape[0])
        rgba = np.dstack([photo, np.full(photo.shape[:2], 255, np.uint8)]).astype(np.float32) / 255
        self.rgba = cupy.asarray(rgba)
        self.rgb, self.out = self.rgba[..., :3].copy(), cupy.empty_like(self.rgba)
        if not cv2.ocl.useOpenCL():
            raise RuntimeError("OpenCV found no GPU")
        self.cv: Any = cv2
        self.cv_rgba, self.cv_out = self.cv.UMat(rgba), self.cv.UMat(rgba)
        self.library = npp_filters()
        card = cupy.cuda.runtime.getDeviceProperties(0)
        limits = ("multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock", "sharedMemPerBlock")
        self.context = StreamContext(None, 0, *(card[name] for name in (*limits, "major", "minor")))
        self.devices = (
            f"CUDA on {card['name'].decode()}, OpenCV {cv2.__version__} on {cv2.ocl.Device.getDefault().name()}"
        )

    def npp(self, name: str, *arguments: object) -> None:
        passed = [ctypes.c_void_p(it.data.ptr) if isinstance(it, cupy.ndarray) else it for it in arguments]
        if status := getattr(self.library, f"nppiFilter{name}_Ctx")(*passed, self.context):
            raise RuntimeError(f"NPP's {name} gave {status}")

    def bordered(self, name: str, source: Any, *arguments: object) -> float:
        pitch, channels = source.strides[0], source.shape[2]
        images = (source, pitch, self.size, Pair(0, 0), self.out, pitch, self.size)
        return cuda_ms(lambda: self.npp(f"{name}Border_32f_C{channels}R", *images, *arguments, NPP_REPLICATE))

    def convolve(self, matrix: NDArray[Any]) -> dict[str, float]:
        matrix = matrix.astype(np.float32)
        weights, (height, width) = cupy.asarray(matrix), matrix.shape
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
        x, y = (np.rint(steps * along(np.radians(degrees))).astype(int) for along in (np.cos, np.sin))
        matrix = np.zeros((y.max() + 1, x.max() + 1), np.float32)
        np.add.at(matrix, (y, x), np.exp(-0.5 * (steps / sigma) ** 2))
        if degrees:
            return self.convolve(matrix)
        row = (cupy.asarray(matrix), len(steps), 0)
        return {"NPP RGB": self.bordered("Row", self.rgb, *row), "NPP RGBA": self.bordered("Row", self.rgba, *row)}

    def npp_median(self, source: Any, radius: int) -> float:
        """Without the border, which this function of NPP's cannot continue."""
        pitch, kind = source.strides[0], f"32f_C{source.shape[2]}R"
        inner, window = Pair(self.size.x - 2 * radius, self.size.y - 2 * radius), Pair(2 * radius + 1, 2 * radius + 1)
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
        source, out = self.cv.UMat(self.photo), self.cv.UMat(self.photo)
        squares = ctypes.c_float(0.2**2), ctypes.c_float(sigma**2)
        return {
            "NPP RGB, a square": self.bordered("BilateralGauss", self.rgb, radius, 1, *squares),
            "OpenCV 8-bit RGB": opencv_ms(lambda: self.cv.bilateralFilter(source, 2 * radius + 1, 51, sigma, out)),
        }

    def equalize(self) -> dict[str, float]:
        """CuPy has no such function, so it gets a fused kernel on each side of its own histogram and sum."""
        level = "__float2int_rn(__saturatef({}) * 65535)".format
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
