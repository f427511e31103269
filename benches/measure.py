"""Runs Darkslide and other programs, times them, and prints the rows of a table."""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from workloads import Drag, flags

Command = Sequence[str | Path]


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def p95(values: Sequence[float]) -> float:
    return float(np.quantile(values, 0.95, method="inverted_cdf"))


def add_parts_argument(parser: argparse.ArgumentParser, parts: Collection[str]) -> None:
    # Before Python 3.12, `choices` refuses an empty list.
    def known(name: str) -> str:
        if name not in parts:
            raise argparse.ArgumentTypeError(f"{name} is not one of: {', '.join(parts)}")
        return name

    parser.add_argument("parts", nargs="*", type=known, help=f"some of: {', '.join(parts)}")


@dataclass(frozen=True)
class ProcessCost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def run_once(command: Command) -> ProcessCost:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    elapsed = time.perf_counter() - started
    if status:
        raise RuntimeError(f"{command} failed:\n{messages}")
    return ProcessCost(elapsed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def median_seconds(command: Command, runs: int = 5) -> float:
    """The median of whole processes, after one that warms the caches."""
    run_once(command)
    return statistics.median(run_once(command).seconds for _ in range(runs))


@dataclass(frozen=True)
class Device:
    description: str
    is_cpu: bool

    @property
    def view(self) -> str:
        """The size of a view that such a device would usually drive."""
        return "1280x800" if self.is_cpu else "3840x2160"


@dataclass(frozen=True)
class KernelTime:
    ms: float
    copy_ms: float

    @property
    def copies(self) -> float:
        return self.ms / self.copy_ms


@dataclass(frozen=True)
class DragTime:
    median_ms: float
    p95_ms: float
    # Level 0 is exact, and each level above it halves a draft's width.
    levels: list[int]
    # From letting go.
    sharp_ms: float
    exact_ms: float

    def __str__(self) -> str:
        return (
            f"median {self.median_ms:.1f} ms, p95 {self.p95_ms:.1f} ms, levels {self.levels}; "
            f"after release, sharp in {self.sharp_ms:.0f} ms and exact in {self.exact_ms:.0f} ms"
        )


@dataclass(frozen=True)
class Bench:
    """A build of Darkslide, and a scratch folder."""

    binary: Path
    folder: Path

    def json(self, *arguments: str | Path) -> Any:
        return json.loads(subprocess.check_output([self.binary, *arguments, "--json"]))

    def device(self) -> Device:
        chosen = next(device for device in self.json("devices") if device["chosen"])
        description = f"{chosen['name']} ({chosen['platform']} {chosen['driver']}), {os.cpu_count()} host cores"
        return Device(description, is_cpu=chosen["kind"] == "CPU")

    def time_kernels(self, steps: list[str], photo: Path) -> KernelTime:
        """The median time of the steps' own kernels, without those that only read the source or write the result."""
        report = self.json("bench", photo, "--frames", "15", *flags(steps))
        times = []
        for frame in report["frames"]:
            times.append(sum(kernel["ms"] for kernel in frame["kernels"] if kernel["step"]))
        return KernelTime(statistics.median(times), report["copy_ms"])

    def time_drag(self, drag: Drag, photo: Path, view: str) -> DragTime:
        report = self.json("bench", photo, "--view", view, *drag.options)
        times = [frame["wall_ms"] for frame in report["frames"]]
        return DragTime(
            median_ms=statistics.median(times),
            p95_ms=p95(times),
            levels=sorted({frame["level"] for frame in report["frames"]}),
            sharp_ms=report["release"]["sharp_ms"],
            exact_ms=report["release"]["exact_ms"],
        )

    def export_command(self, source: Path, *options: str) -> Command:
        return [self.binary, "export", source, "-o", self.folder / "out.jpg", "--overwrite", *options]
