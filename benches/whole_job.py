"""Times what people wait for with an everyday edit: a batch, a drag, and a first export."""

import io
import os
import shutil
import statistics
import tempfile
import time
from multiprocessing import Pool
from pathlib import Path

from PIL import Image

import photos
from measure import Bench, Command, median_seconds, row, run_once
from workloads import THE_EDIT, Drag, flags

QUALITY = 85
BATCH_COUNT = 192


def recompress(photo: Path) -> None:
    Image.open(photo).save(io.BytesIO(), "JPEG", quality=QUALITY)


def codec_photos_a_second(photo: Path) -> float:
    """libjpeg-turbo alone, through Pillow, on every core. Pillow keeps its memory from one photo to the next."""
    Image.core.set_blocks_max(64)
    with Pool() as pool:
        pool.map(recompress, [photo] * (os.cpu_count() or 1), chunksize=1)
        started = time.perf_counter()
        pool.map(recompress, [photo] * BATCH_COUNT, chunksize=1)
        return BATCH_COUNT / (time.perf_counter() - started)


def export(bench: Bench, steps: list[str]) -> Command:
    return bench.export_command(photos.jpeg(bench.folder), "--quality", str(QUALITY), *flags(steps))


def batch(bench: Bench) -> None:
    photo = photos.jpeg(bench.folder)
    run_once(export(bench, THE_EDIT))
    options = ["-o", str(bench.folder / "batch"), "--format", "jpg", "--quality", str(QUALITY), *flags(THE_EDIT)]
    cost = run_once([bench.binary, "export", photos.linked_copies(photo, BATCH_COUNT), *options])
    shutil.rmtree(bench.folder / "batch")
    ours = BATCH_COUNT / cost.seconds
    codec = codec_photos_a_second(photo)
    row(
        f"a batch of {BATCH_COUNT}",
        f"{ours:.1f} photos a second, {ours / codec:.0%} of libjpeg-turbo's {codec:.1f}; "
        f"{cost.cpu_seconds / cost.seconds:.1f} cores busy, {cost.peak_bytes / 1e6:.0f} MB",
    )


def drags(bench: Bench) -> None:
    photo = photos.jpeg(bench.folder)
    view = bench.device().view
    options = ["--drag", "1.temperature", "--frames", "60", *flags(THE_EDIT)]
    report = bench.json("bench", photo, "--view", view, *options)
    ms = statistics.median(sum(kernel["ms"] for kernel in frame["kernels"]) for frame in report["frames"])
    row("the edit's kernels in a drag", f"{ms:.2f} ms, {ms / report['copy_ms']:.1f} copies")
    for drag in Drag("that drag", options), Drag("that drag in 1024 MiB", [*options, "--memory", "1024"]):
        row(f"{drag.name}, {view} view", str(bench.time_drag(drag, photo, view)))


def blurs(bench: Bench) -> None:
    photo = photos.float_tiff(bench.folder)
    for sigma in (1, 4, 8, 10, 11, 19, 32, 128, 512):
        cost = bench.time_kernels([f"blur:sigma={sigma}"], photo)
        row(f"blur {sigma}", f"{cost.ms:.2f} ms, {cost.copies:.1f} copies")


def cold_seconds(command: Command) -> float:
    """With our cache and the driver's empty."""
    with tempfile.TemporaryDirectory() as empty:
        caches = [f"{name}={empty}" for name in ("XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")]
        return run_once(["env", *caches, *command]).seconds


def first_export(bench: Bench) -> None:
    command = export(bench, THE_EDIT)
    cold = statistics.median(cold_seconds(command) for _ in range(3))
    row("the first export of the edit", f"{cold:.2f} s; {median_seconds(command):.2f} s warm")


def beside_vips_copy(bench: Bench) -> None:
    if not shutil.which("vips"):
        row("beside vips copy", "needs vips")
        return
    vips = median_seconds(["vips", "copy", photos.jpeg(bench.folder), f"{bench.folder}/vips.jpg[Q={QUALITY}]"], runs=9)
    row("vips copy", f"{vips:.2f} s")
    times = {
        "no steps": median_seconds(export(bench, []), runs=9),
        "the edit": median_seconds(export(bench, THE_EDIT)),
        "the edit, with empty caches": cold_seconds(export(bench, THE_EDIT)),
        "blur 8": median_seconds(export(bench, ["blur:sigma=8"])),
        "blur 256": median_seconds(export(bench, ["blur:sigma=256"])),
    }
    for name, seconds in times.items():
        row(f"export with {name}", f"{seconds:.2f} s, {seconds / vips:.1f}x")
