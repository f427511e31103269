"""Times the filters of docs/operations.md at 24 megapixels, beside their peers if CuPy is installed."""

import argparse
import importlib.util
import tempfile
from pathlib import Path

import photos
from measure import Bench, add_parts_argument, row
from workloads import OPERATIONS


def filter_name(step: str) -> str:
    return step.partition(":")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    add_parts_argument(parser, sorted({filter_name(step) for step in OPERATIONS.values()}))
    arguments = parser.parse_args()

    peer_timers = {}
    if importlib.util.find_spec("cupy"):
        from operation_peers import Peers

        peers = Peers(photos.pixels())
        peer_timers = peers.timers()
        row("peers", peers.devices)

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.binary.resolve(), Path(folder))
        row("device", bench.device().description)
        for name, step in OPERATIONS.items():
            if arguments.parts and filter_name(step) not in arguments.parts:
                continue
            opaque = bench.time_kernels([step], photos.float_tiff(bench.folder))
            clear = bench.time_kernels([step], photos.float_tiff(bench.folder, alpha=0.9))
            results = [f"{opaque.ms:.2f} ms, {opaque.copies:.1f} copies ({clear.ms:.2f} ms with alpha)"]
            if name in peer_timers:
                results += [f"{peer} {ms:.2f} ms" for peer, ms in peer_timers[name]().items()]
            row(name, "; ".join(results))


if __name__ == "__main__":
    main()
