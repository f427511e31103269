"""Times the merges beside Hugin's tools and OpenCV, and holds made sets to their scenes."""

import json
import os
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import tifffile

import merge_sets
from measure import Bench, Command, median_seconds, row, run_once
from merge_sets import Light

STITCH = "import cv2, sys; cv2.imwrite(sys.argv[1], cv2.Stitcher_create().stitch([*map(cv2.imread, sys.argv[2:])])[1])"
# Pixels at the edge, which some of the frames lack.
RIM = 40


def ours(bench: Bench, kind: str, photos: list[Path], *options: str | Path) -> Command:
    return [bench.binary, "merge", kind, *photos, "-o", bench.folder / "ours.tif", "--overwrite", *options]


def peer_seconds(folder: Path, kind: str, photos: list[Path]) -> float | None:
    """Its result is `peer.tif`."""
    result = folder / "peer.tif"
    if kind == "panorama":
        return median_seconds([sys.executable, "-c", STITCH, result, *photos], runs=3)
    if not shutil.which("align_image_stack") or not shutil.which("enfuse"):
        return None
    for_focus = ["--exposure-weight=0", "--saturation-weight=0", "--contrast-weight=1", "--hard-mask"]
    align = run_once(["align_image_stack", "-m", "--use-given-order", "-a", folder / f"{kind}-aligned", *photos])
    aligned = sorted(folder.glob(f"{kind}-aligned*.tif"))[: len(photos)]
    return align.seconds + run_once(["enfuse", *(for_focus if kind == "focus" else []), "-o", result, *aligned]).seconds


def race(bench: Bench, name: str, kind: str, photos: list[Path]) -> None:
    seconds = median_seconds(ours(bench, kind, photos, "--no-crop"), runs=3)
    peer = peer_seconds(bench.folder, kind, photos)
    row(name, f"{seconds:.2f} s", f"{peer:.2f} s, {peer / seconds:.1f} times as long" if peer else "no peer")


def read(path: Path) -> Light:
    values = tifffile.imread(path)[RIM:-RIM, RIM:-RIM, 2::-1]
    return np.asarray(values if values.dtype == np.float32 else values / np.iinfo(values.dtype).max)


def decibels(path: Path, light: Light) -> float:
    return float(-10 * np.log10(np.mean((read(path) - merge_sets.encoded(light[RIM:-RIM, RIM:-RIM])) ** 2)))


def made_sets(bench: Bench) -> None:
    photos, light = merge_sets.bracket(bench.folder, 2400, 1600, 3)
    race(bench, "A made bracket, 3 of 4 MP", "hdr", photos)
    merged = read(bench.folder / "ours.tif")
    # It has the place and the exposure of one of the frames, which are two stops apart.
    frame = round(float(np.log2(merged.mean() / light.mean())) / 2)
    light = merge_sets.by_hand(light, frame)[RIM:-RIM, RIM:-RIM] * 4.0**frame
    # The mean of each column, since a single pixel has JPEG's errors.
    ratios = merged.mean(axis=(0, 2)) / light.mean(axis=(0, 2))
    row("Its light", f"within {100 * np.abs(ratios - 1).max():.1f}%")

    photos, light = merge_sets.stack(bench.folder, 2400, 1600, 6)
    race(bench, "A made stack, 6 of 4 MP", "focus", photos)
    results = [bench.folder / "ours.tif", *bench.folder.glob("peer.tif")]
    row("Against its sharp original", *(f"{decibels(result, light):.1f} dB" for result in results))
    race(bench, "A made panorama, 4 of 4 MP", "panorama", merge_sets.panorama(bench.folder, 2400, 1600, 4, 1))


def beside_peers(bench: Bench) -> None:
    """`DARKSLIDE_SETS` may name a folder with real sets, in `bracket`, `focus` and `panorama`."""
    made_sets(bench)
    for kind, name in [("hdr", "bracket"), ("focus", "focus"), ("panorama", "panorama")]:
        if photos := sorted(Path(os.environ.get("DARKSLIDE_SETS", bench.folder), name).glob("*.jpg")):
            race(bench, f"A real {name} set of {len(photos)}", kind, photos)


def five_frames(bench: Bench) -> None:
    for kind, photos in [
        ("hdr", merge_sets.bracket(bench.folder, 6000, 4000, 5)[0]),
        ("focus", merge_sets.stack(bench.folder, 6000, 4000, 5)[0]),
        ("panorama", merge_sets.panorama(bench.folder, 6000, 4000, 5, 1)),
    ]:
        row(f"Five frames of 24 MP, {kind}", f"{median_seconds(ours(bench, kind, photos), runs=3):.2f} s")


def within_budget(bench: Bench) -> None:
    timings = bench.folder / "timings.json"
    # In other processes, since a child's peak memory starts at its parent's.
    with ProcessPoolExecutor(2) as makers:
        stack = makers.submit(merge_sets.stack, bench.folder, 6000, 4000, 30)
        views = makers.submit(merge_sets.panorama, bench.folder, 6000, 4000, 6, 3)
    for kind, photos in [("focus", stack.result()[0]), ("panorama", views.result())]:
        cost = run_once(ours(bench, kind, photos, "--memory", "1024", "--timings", timings))
        with tifffile.TiffFile(bench.folder / "ours.tif") as result:
            height, width = result.series[0].shape[:2]
        peak = json.loads(timings.read_text())["peak_device_bytes"]
        memory = f"{peak >> 20} of 1024 MiB on the device, {cost.peak_bytes / 2**30:.1f} GiB on the host"
        row(f"{len(photos)} frames of 24 MP, {kind}, to {width * height / 1e6:.0f} MP", f"{cost.seconds:.1f} s", memory)
