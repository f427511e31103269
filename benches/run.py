"""Reruns the benchmarks on the device that Darkslide chooses, beside whichever peers are installed.

Prints the rows of the tables in docs/performance.md. `scripts/bench` sets up what this needs.
"""

import argparse
import tempfile
from pathlib import Path

import denoise
import exports
import kernels
import merges
import photos
import retouching
import whole_job
import window
from measure import Bench, add_parts_argument, row
from workloads import Drag, ten_step_drag, whole_edit_drags


def print_drags(bench: Bench, drags: list[Drag]) -> None:
    view = bench.device().view
    for drag in drags:
        row(f"{drag.name}, {view} view", str(bench.time_drag(drag, photos.jpeg(bench.folder), view)))


def drag_ten_steps(bench: Bench) -> None:
    print_drags(bench, [ten_step_drag()])


def drag_whole_edit(bench: Bench) -> None:
    print_drags(bench, whole_edit_drags(bench.folder))


PARTS = {
    "kernels": kernels.core,
    "finishing": kernels.finishing,
    "drag": drag_ten_steps,
    "edit": drag_whole_edit,
    "denoise": denoise.quality,
    "remove": retouching.removal,
    "select": retouching.selection,
    "batch": whole_job.batch,
    "the-edit": whole_job.drags,
    "blurs": whole_job.blurs,
    "first": whole_job.first_export,
    "vips-copy": whole_job.beside_vips_copy,
    "merges": merges.beside_peers,
    "five-frames": merges.five_frames,
    "large-merges": merges.within_budget,
    "exports": exports.beside_every_peer,
    "vips": exports.beside_vips,
    "large": exports.large,
    "window": window.responsiveness,
}
# `vips` is a part of `exports`, and `select` needs the model.
COMMON_PARTS = ["the-edit", "drag", "edit", "denoise", "remove", "exports", "large", "window"]
CPU_PARTS = ["vips-copy", "merges", *COMMON_PARTS]
GPU_PARTS = ["kernels", "finishing", "blurs", "batch", "first", "five-frames", "large-merges", *COMMON_PARTS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    add_parts_argument(parser, PARTS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.binary.resolve(), Path(folder))
        device = bench.device()
        row("device", device.description)
        usual_parts = CPU_PARTS if device.is_cpu else GPU_PARTS
        for name in arguments.parts or usual_parts:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
