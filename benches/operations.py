"""Times the filters of docs/operations.md at 24 megapixels, beside their peers if CuPy is installed.

Usage: operations.py PROGRAM [FILTER...]
"""

import importlib.util
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from measure import Bench, row, tiled_photo

Peer = Callable[[Any], dict[str, float]]


def convolve(side: int) -> tuple[str, str, Peer]:
    matrix = np.random.default_rng(side).uniform(-1, 3, (side, side)).round(2) / 256
    text = ";".join(" ".join(map(str, weights)) for weights in matrix)
    return f"convolve, {side} x {side}", f"convolve:matrix={text}", lambda peers: peers.convolve(matrix)


def case(step: str, peer: str | None = None, *arguments: object) -> tuple[str, str, Peer]:
    return step, step, lambda peers: getattr(peers, peer)(*arguments) if peer else {}


CASES = [
    *[case(f"motion-blur:sigma=10,angle={angle},space=encoded", "motion_blur", 10, angle) for angle in (0, 30)],
    *[case(f"rotational-blur:sampling={sampling},space=encoded") for sampling in ("smooth", "sparse")],
    *[case(f"median:radius={radius}", "median", radius) for radius in (1, 2, 3, 5, 8)],
    case("median:radius=24"),
    *[
        case(f"bilateral:sigma={sigma},radius={radius}", "bilateral", sigma, radius)
        for sigma, radius in ((3, 4), (8, 12))
    ],
    case("despeckle"),
    case("wavelet-denoise"),
    *map(convolve, (3, 5, 9, 15)),
    case("equalize", "equalize"),
    case("contrast-stretch"),
    case("sigmoid-contrast", "elementwise", "(tanhf(1.5f * (v - 0.5f)) + 0.635149f) * 0.787217f"),
    case("modulate:brightness=110,saturation=90,hue=20"),
    case("function", "elementwise", "v * v * (3 - 2 * v)"),
    case("function:shape=sinusoid", "elementwise", "0.5f * sinpif(2 * v) + 0.5f"),
    case("noise", "noise"),
    case("noise:kind=poisson"),
]


def main() -> None:
    peers = None
    if importlib.util.find_spec("cupy"):
        from operation_peers import Peers

        peers = Peers(tiled_photo(6000, 4000))
        row("peers", peers.devices)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(folder))
        row("device", next(device["name"] for device in bench.json("devices") if device["chosen"]))
        for name, step, peer in CASES:
            if sys.argv[2:] and step.split(":")[0] not in sys.argv[2:]:
                continue
            (ms, copy), (with_alpha, _) = (bench.kernels([step], bench.float_tiff(alpha)) for alpha in (1.0, 0.9))
            others = "".join(f"; {who} {theirs:.2f} ms" for who, theirs in (peer(peers) if peers else {}).items())
            row(name, f"{ms:.2f} ms, {ms / copy:.1f} copies ({with_alpha:.2f} ms with alpha){others}")


if __name__ == "__main__":
    main()
