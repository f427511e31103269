"""Times whole exports from JPEG to JPEG, beside libvips, GEGL and ImageMagick."""

import importlib.util
import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import photos
from measure import Bench, Command, median_seconds, row, run_once
from workloads import BLUR_AND_UNSHARP, TEN_STEPS, flags

RUNS = 5


def beside_vips(bench: Bench) -> None:
    if not importlib.util.find_spec("pyvips"):
        row("beside vips", "needs pyvips")
        return
    race_vips(bench, "JPEG to JPEG, no steps", steps=[], vips_options=[])
    race_vips(bench, "JPEG, blur 8, unsharp 2, to JPEG", BLUR_AND_UNSHARP, ["--blur-and-sharpen"])


def race_vips(bench: Bench, name: str, steps: list[str], vips_options: list[str]) -> None:
    """Darkslide's time is that of its whole process. That of vips is given without Python's start, and with it."""
    import pyvips

    source = photos.jpeg(bench.folder)
    ours = bench.export_command(source, "--quality", "85", *flags(steps))
    script = Path(__file__).with_name("vips_export.py")
    theirs: Command = [sys.executable, script, source, bench.folder / "peer.jpg", *vips_options]
    # To warm the caches.
    run_once(ours)
    run_once(theirs)

    our_times = []
    vips_times = []
    python_times = []
    # In turns, so that a busy spell falls on both alike.
    for _ in range(RUNS):
        our_times.append(run_once(ours).seconds)
        started = time.perf_counter()
        vips_times.append(float(subprocess.check_output(theirs)))
        python_times.append(time.perf_counter() - started)
    row(
        name,
        f"{statistics.median(our_times):.2f} s as a whole process; "
        f"libvips {pyvips.version(0)}.{pyvips.version(1)} {statistics.median(vips_times):.2f} s inside Python, "
        f"{statistics.median(python_times):.2f} s with Python's start",
    )


def beside_gegl_and_magick(bench: Bench) -> None:
    source = photos.jpeg(bench.folder)
    output = bench.folder / "peer.jpg"
    gegl_steps = ["gegl:gaussian-blur", "std-dev-x=8", "std-dev-y=8", "gegl:unsharp-mask", "std-dev=2"]
    peers: dict[str, Command] = {
        "gegl": ["gegl", source, "-o", output, "--", *gegl_steps],
        "magick": ["magick", source, "-blur", "0x8", "-unsharp", "0x2", "-quality", "85", output],
    }
    ours = bench.export_command(source, "--quality", "85", *flags(BLUR_AND_UNSHARP))
    results = [f"{median_seconds(ours):.2f} s"]
    for name, command in peers.items():
        if shutil.which(name):
            results.append(f"{name} {median_seconds(command, runs=1):.2f} s")
    row("JPEG, blur 8, unsharp 2, to JPEG", "; ".join(results))


def beside_every_peer(bench: Bench) -> None:
    beside_vips(bench)
    beside_gegl_and_magick(bench)


def large(bench: Bench) -> None:
    timings = bench.folder / "timings.json"
    for name, steps in {"blur 8, unsharp 2": BLUR_AND_UNSHARP, "ten steps": TEN_STEPS}.items():
        options = ["--memory", "512", "--timings", str(timings), *flags(steps)]
        small_seconds = median_seconds(bench.export_command(photos.jpeg(bench.folder), *options), runs=3)
        big = run_once(bench.export_command(photos.jpeg(bench.folder, 18974, 12649), *options))
        device_bytes = json.loads(timings.read_text())["peak_device_bytes"]
        row(
            f"240 MP in 512 MiB, {name}",
            f"{big.seconds:.1f} s, {big.seconds / small_seconds:.1f}x the {small_seconds:.2f} s of 24 MP; "
            f"device {device_bytes / 2**20:.0f} MiB, host {big.peak_bytes / 1e6:.0f} MB",
        )
