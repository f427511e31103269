"""Times two builds of Darkslide in turns on the same work, and prints the medians side by side.

It needs only numpy, and makes its own photo. With no parts named it runs the drags and the exports, and on a GPU the
kernels too.
"""

import argparse
import functools
import os
import shutil
import statistics
import struct
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import workloads
from measure import Bench, Command, Device, add_parts_argument, row, run_once
from workloads import Drag, flags

# The figures of one run, by what they measure. Less is better, for each of them.
Figures = dict[str, float]
BATCH_SIZE = 20


@dataclass(frozen=True)
class Case:
    name: str
    run: Callable[[Bench], Figures]


@dataclass(frozen=True)
class Comparison:
    old: Bench
    new: Bench
    device: Device
    rounds: int
    # JPEGs of 24 and 2 megapixels.
    photo: Path
    small_photo: Path

    def print_rows(self, case: Case, rounds: int) -> None:
        old_runs = []
        new_runs = []
        for index in range(rounds):
            # Neither always goes first, which is the one that meets cold caches.
            if index % 2 == 0:
                old_runs.append(case.run(self.old))
                new_runs.append(case.run(self.new))
            else:
                new_runs.append(case.run(self.new))
                old_runs.append(case.run(self.old))
        for figure in old_runs[0]:
            old = [run[figure] for run in old_runs]
            new = [run[figure] for run in new_runs]
            row(case.name, figure, summary(old), summary(new), change(old, new))


def summary(values: list[float]) -> str:
    """The median, and the range if the runs differ."""
    median = f"{statistics.median(values):.4g}"
    if min(values) == max(values):
        return median
    return f"{median} ({min(values):.4g} to {max(values):.4g})"


def change(old: list[float], new: list[float]) -> str:
    before = statistics.median(old)
    if before == 0:
        return ""
    return f"{statistics.median(new) / before - 1:+.0%}"


def write_bmp(path: Path, width: int, height: int) -> None:
    """Waves of colour with sharp-edged squares and noise. The width is a multiple of 4, so rows need no padding."""
    header_bytes = 54
    random = np.random.default_rng(1)
    x = np.arange(width)[:, None]
    with path.open("wb") as file:
        file.write(struct.pack("<2sI4xI", b"BM", header_bytes + 3 * width * height, header_bytes))
        file.write(struct.pack("<IiiHH24x", 40, width, height, 1, 24))
        # A row at a time, because Linux counts this process's memory in the peak of each that it starts.
        for y in range(height):
            waves = 70 * np.sin(x / [310, 470, 730] + y / np.array([590, 370, 230]))
            squares = 50 * ((x // 61 + y // 47) % 2)
            noise = random.normal(0, 6, (width, 3))
            file.write(np.clip(100 + waves + squares + noise, 0, 255).astype(np.uint8).tobytes())


def make_jpeg(bench: Bench, width: int, height: int) -> Path:
    bitmap = bench.folder / f"{width}x{height}.bmp"
    jpeg = bitmap.with_suffix(".jpg")
    write_bmp(bitmap, width, height)
    run_once([bench.binary, "export", bitmap, "-o", jpeg, "--quality", "92", "--subsampling", "420"])
    return jpeg


def drag_figures(bench: Bench, drag: Drag, photo: Path, view: str) -> Figures:
    cost = bench.time_drag(drag, photo, view)
    return {
        "median frame, ms": cost.median_ms,
        "p95 frame, ms": cost.p95_ms,
        # A frame can be quicker only because it is coarser.
        "coarsest draft level": max(cost.levels),
        "release to exact, ms": cost.exact_ms,
    }


def export_figures(bench: Bench, source: Path, options: list[str]) -> Figures:
    output = bench.folder / "exported"
    output.mkdir()
    command: Command = [bench.binary, "export", source, "-o", output, "--format", "jpg", "--quality", "85", *options]
    cost = run_once(command)
    expected = len(os.listdir(source)) if source.is_dir() else 1
    if len(os.listdir(output)) != expected:
        raise RuntimeError(f"{command} did not write {expected} files")
    shutil.rmtree(output)
    return {"whole process, s": cost.seconds, "host memory, MB": cost.peak_bytes / 1e6}


def kernel_figures(bench: Bench, steps: list[str], photo: Path, frames: int) -> Figures:
    """Every kernel of an export counts, since two builds may give the same work to different steps."""
    report = bench.json("bench", photo, "--frames", str(frames), *flags(steps))
    times = []
    for frame in report["frames"]:
        times.append(sum(kernel["ms"] for kernel in frame["kernels"]))
    return {"kernels, ms": statistics.median(times)}


def compare_drags(comparison: Comparison) -> None:
    view = comparison.device.view
    for drag in [workloads.ten_step_drag(), *workloads.whole_edit_drags(comparison.old.folder)]:
        run = functools.partial(drag_figures, drag=drag, photo=comparison.photo, view=view)
        comparison.print_rows(Case(f"{drag.name}, {view} view", run), comparison.rounds)


def compare_exports(comparison: Comparison) -> None:
    batch = comparison.old.folder / "batch"
    batch.mkdir()
    for number in range(BATCH_SIZE):
        shutil.copy(comparison.small_photo, batch / f"IMG_{number}.jpg")

    def export(name: str, source: Path, *options: str) -> Case:
        return Case(name, functools.partial(export_figures, source=source, options=list(options)))

    photo = comparison.photo
    cases = [
        export("24 MP, no steps", photo),
        export("24 MP, blur 8, unsharp 2", photo, *flags(workloads.BLUR_AND_UNSHARP)),
        export("24 MP, ten steps", photo, *flags(workloads.TEN_STEPS)),
        export("24 MP, ten steps, in tiles of 128 MiB", photo, "--memory", "128", *flags(workloads.TEN_STEPS)),
        export(f"{BATCH_SIZE} JPEGs of 2 MP", batch, *flags(workloads.BATCH_EDIT)),
    ]
    for case in cases:
        # The first run compiles the kernels.
        case.run(comparison.old)
        case.run(comparison.new)
        comparison.print_rows(case, comparison.rounds)


def compare_kernels(comparison: Comparison) -> None:
    stacks = {step: [step] for step in [*workloads.BLURS.values(), *workloads.FINISHING_STEPS]}
    stacks |= workloads.CORE_STACKS
    stacks |= {name: [step] for name, step in workloads.OPERATIONS.items()}
    photo = comparison.small_photo if comparison.device.is_cpu else comparison.photo
    frames = 3 if comparison.device.is_cpu else 15
    for name, steps in stacks.items():
        run = functools.partial(kernel_figures, steps=steps, photo=photo, frames=frames)
        # One round is enough: it is itself the median of several frames, on the device's clock.
        comparison.print_rows(Case(name, run), rounds=1)


PARTS = {"drags": compare_drags, "exports": compare_exports, "kernels": compare_kernels}
CPU_PARTS = ["drags", "exports"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    add_parts_argument(parser, PARTS)
    parser.add_argument("--rounds", type=int, default=3, help="how often each build runs a drag or an export")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    with tempfile.TemporaryDirectory() as folder:
        old = Bench(arguments.old.resolve(), Path(folder))
        new = Bench(arguments.new.resolve(), Path(folder))
        device = old.device()
        if new.device() != device:
            parser.error("the two builds choose different devices; name one in DARKSLIDE_DEVICE")
        print(f"Device: {device.description}\nOld: {old.binary}\nNew: {new.binary}\n")
        row("Work", "Figure", "Old", "New", "Change")
        row(*["---"] * 5)
        photo = make_jpeg(old, 6000, 4000)
        small_photo = make_jpeg(old, 1800, 1200)
        comparison = Comparison(old, new, device, arguments.rounds, photo, small_photo)
        usual_parts = CPU_PARTS if device.is_cpu else list(PARTS)
        for name in arguments.parts or usual_parts:
            PARTS[name](comparison)


if __name__ == "__main__":
    main()
