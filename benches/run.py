"""Reruns the benchmarks on the device that Darkslide chooses, beside whichever peers are installed.

Prints the rows of the tables in docs/performance.md. `scripts/bench` sets up what this needs.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from finishing import denoising, drags, finishing_kernels
from measure import TEN_STEPS, Bench, Command, flags, percentile, row, run_once, seconds, tiled_photo
from window import window


def npp_blur(bench: Bench) -> dict[int, float]:
    if not shutil.which("nvcc"):
        return {}
    program = bench.folder / "npp_blur"
    source = Path(__file__).with_name("npp_blur.cu")
    subprocess.run(["nvcc", "-O2", source, "-lnppif", "-lnppc", "-o", program], check=True)
    lines = subprocess.run([program], check=True, capture_output=True, text=True).stdout.splitlines()
    return {int(sigma): float(ms) for sigma, ms in map(str.split, lines)}


def opencv_canny() -> str:
    # OpenCV looks only at the first platform unless it is told otherwise, and then runs on the CPU without a word.
    os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":GPU:0")
    import cv2

    if not cv2.ocl.useOpenCL():
        return "OpenCV found no GPU"
    grey = cv2.UMat(cv2.cvtColor(tiled_photo(6000, 4000), cv2.COLOR_RGB2GRAY))  # type: ignore[call-overload, unused-ignore]
    edges, times = cv2.Canny(grey, 50, 150), []
    for _ in range(21):
        cv2.ocl.finish()
        started = time.perf_counter()
        cv2.Canny(grey, 50, 150, edges)
        cv2.ocl.finish()
        times.append((time.perf_counter() - started) * 1e3)
    return f"OpenCV on {cv2.ocl.Device.getDefault().name()} {statistics.median(times):.2f} ms"


def kernels(bench: Bench) -> None:
    opaque, clear = bench.float_tiff(1.0), bench.float_tiff(0.9)
    npp = npp_blur(bench)
    for sigma in (2, 8, 32):
        times = [bench.kernels([f"blur:sigma={sigma},radius={3 * sigma}"], photo)[0] for photo in (opaque, clear)]
        peer = f"; NPP {npp[sigma]:.2f} ms, {npp[sigma] / times[0]:.2f}x ({npp[sigma] / times[1]:.2f}x)" if npp else ""
        row(f"blur, sigma {sigma}", f"{times[0]:.3f} ms ({times[1]:.3f} with alpha){peer}")
    points = ["exposure:ev=0.3", "shuffle:order=gbra", "value-invert"]
    stacks = {step: [step] for step in [*points, "pad:left=16,top=16,mode=mirror", "canny"]}
    stacks |= {f"local-contrast, radius {radius}": [f"local-contrast:radius={radius}"] for radius in (1, 10, 100)}
    stacks["ten point operations"] = (points * 4)[:10]
    stacks["ten, changing encoding at each"] = ["exposure:ev=0.3", "value-invert"] * 5
    for name, steps in stacks.items():
        (ms, copy), (with_alpha, _) = bench.kernels(steps, opaque), bench.kernels(steps, clear)
        peer = f"; {opencv_canny()}" if name == "canny" else ""
        row(name, f"{ms:.3f} ms, {ms / copy:.2f} copies of {copy:.3f} ms ({with_alpha / copy:.2f} with alpha){peer}")


def drag(bench: Bench, view: str) -> None:
    report = bench.json("bench", bench.jpeg(), "--drag", "1.ev", "--view", view, "--frames", "100", *flags(TEN_STEPS))
    frames, release = report["frames"], report["release"]
    walls, levels = [frame["wall_ms"] for frame in frames], sorted({frame["level"] for frame in frames})
    row(
        f"drag the first of ten steps, {view} view",
        f"median {statistics.median(walls):.1f} ms, p95 {percentile(walls, 0.95):.1f} ms, levels {levels}; "
        f"after release, sharp in {release['sharp_ms']:.0f} ms and exact in {release['exact_ms']:.0f} ms",
    )


def exports(bench: Bench) -> None:
    source, out, halfway = bench.jpeg(), bench.folder / "peer.jpg", bench.folder / "halfway.v"
    ours = bench.export(source, "--quality", "85")
    copy = f"; vips copy {seconds(['vips', 'copy', source, f'{out}[Q=85]']):.2f} s" if shutil.which("vips") else ""
    row("JPEG to JPEG, no steps", f"{seconds(ours):.2f} s{copy}")

    two_steps = 'vips gaussblur "$0" "$1" 8 && vips sharpen "$1" "$2[Q=85]" --sigma 2'
    gegl = ["gegl:gaussian-blur", "std-dev-x=8", "std-dev-y=8", "gegl:unsharp-mask", "std-dev=2"]
    peers: dict[str, Command] = {
        "vips": ["sh", "-c", two_steps, source, halfway, out],
        "gegl": ["gegl", source, "-o", out, "--", *gegl],
        "magick": ["magick", source, "-blur", "0x8", "-unsharp", "0x2", "-quality", "85", out],
    }
    runs = {"vips": 5}
    times = [f"{name} {seconds(peer, runs.get(name, 1)):.2f} s" for name, peer in peers.items() if shutil.which(name)]
    result = seconds([*ours, *flags(["blur:sigma=8", "unsharp:sigma=2"])])
    row("JPEG, blur 8, unsharp 2, to JPEG", "; ".join([f"{result:.2f} s", *times]))


def large(bench: Bench) -> None:
    timings = bench.folder / "timings.json"
    for name, steps in {"blur 8, unsharp 2": ["blur:sigma=8", "unsharp:sigma=2"], "ten steps": TEN_STEPS}.items():
        options = ["--memory", "512", "--timings", str(timings), *flags(steps)]
        small = seconds(bench.export(bench.jpeg(), *options), 3)
        big, resident = run_once(bench.export(bench.jpeg(18974, 12649), *options))
        device = json.loads(timings.read_text())["peak_device_bytes"]
        row(
            f"240 MP in 512 MiB, {name}",
            f"{big:.1f} s, {big / small:.1f}x the {small:.2f} s of 24 MP; "
            f"device {device / 2**20:.0f} MiB, host {resident / 1e6:.0f} MB",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument(
        "only", nargs="*", help="some of: kernels, finishing, drag, edit, denoise, exports, large, window"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.binary.resolve(), Path(folder))
        device = next(device for device in bench.json("devices") if device["chosen"])
        on_cpu = device["kind"] == "CPU"
        row("device", f"{device['name']} ({device['platform']} {device['driver']}), {os.cpu_count()} host cores")
        view = "1280x800" if on_cpu else "3840x2160"
        parts = {
            "kernels": kernels,
            "finishing": finishing_kernels,
            "drag": lambda bench: drag(bench, view),
            "edit": lambda bench: drags(bench, view),
            "denoise": denoising,
            "exports": exports,
            "large": large,
            "window": window,
        }
        for name in arguments.only or [name for name in parts if name not in ("kernels", "finishing") or not on_cpu]:
            parts[name](bench)


if __name__ == "__main__":
    main()
