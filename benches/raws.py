"""Measures RAW work at the defaults: the kernels, the start, the next photo, and a batch beside other converters.

`scripts/bench raws` sets up what this needs.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import raw_photo
from measure import Bench, Command, add_parts_argument, row, run_once
from screen import PHOTO_MIDDLE, REST, Screen, virtual_screen, wait_until

BATCH = 6
# Long enough for the neighbour to be decoded ahead, and for the picture to become exact on two cores.
SETTLE_SECONDS = 12


def kernels(bench: Bench) -> None:
    for name, has_gain_maps in {"a camera's DNG": False, "with a phone's four gain maps": True}.items():
        cost = bench.time_kernels([], raw_photo.dng(bench.folder, has_gain_maps=has_gain_maps))
        row(
            f"24 MP RAW at its defaults, {name}", f"{cost.ms:.2f} ms, {cost.copies:.1f} copies of {cost.copy_ms:.3f} ms"
        )


def start(bench: Bench) -> None:
    """The fit costs the same at any size. A large RAW's start adds a draft of its development."""
    cases = {"the look's fit, as the start of a 0.4 MP RAW": 768, "the start of a 24 MP RAW": raw_photo.WIDTH}
    for name, width in cases.items():
        report = bench.json("bench", raw_photo.dng(bench.folder, width=width), "--frames", "1")
        row(name, f"{report['start_ms']:.0f} ms")


def decoding(bench: Bench) -> None:
    command: Command = [bench.binary, "info", raw_photo.dng(bench.folder)]
    costs = [run_once(command) for _ in range(6)][1:]
    seconds = statistics.median(cost.seconds for cost in costs)
    cpu_seconds = statistics.median(cost.cpu_seconds for cost in costs)
    row("`info`, which decodes 24 MP of lossless JPEG", f"{seconds:.2f} s, {cpu_seconds:.2f} s of CPU")


def shoot(bench: Bench, count: int) -> Path:
    """Each photo has its own white balance, so that the screen tells which one shows."""
    folder = bench.folder / f"{count} RAWs"
    folder.mkdir(exist_ok=True)
    for number in range(count):
        link = folder / f"DSC_{number}.dng"
        if not link.exists():
            os.link(raw_photo.dng(bench.folder, warmth=number), link)
    return folder


def changes_after(screen: Screen, key: str) -> list[float]:
    """The milliseconds from the key to each new picture in the middle of the canvas."""
    shown = screen.strip(PHOTO_MIDDLE)
    screen.xdotool("key", key)
    pressed = time.perf_counter()
    changes = []
    while time.perf_counter() - pressed < SETTLE_SECONDS:
        if screen.strip(PHOTO_MIDDLE) != shown and screen.shows_photo():
            changes.append(1e3 * (time.perf_counter() - pressed))
            # One frame can be seen half drawn and then whole.
            time.sleep(0.005)
            shown = screen.strip(PHOTO_MIDDLE)
        time.sleep(0.001)
    return changes


def next_photo(bench: Bench) -> None:
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        row("window", "needs Xvfb and xdotool")
        return
    first = shoot(bench, 8) / "DSC_0.dng"
    with virtual_screen(bench.folder) as screen:
        screen.set_panels()
        with screen.running([bench.binary, first]):
            wait_until(screen.shows_photo)
            screen.xdotool("mousemove", *REST, "search", "--name", "Darkslide", "windowfocus")
            # The first step compiles the drafts' kernels.
            time.sleep(SETTLE_SECONDS)
            changes_after(screen, "Right")
            cases = {"the next RAW": ["Right"] * 3, "a RAW that was not decoded ahead": ["End"]}
            for name, keys in cases.items():
                runs = [changes_after(screen, key) for key in keys]
                first_ms, own_ms, last_ms = (
                    statistics.median(changes[min(index, len(changes) - 1)] for changes in runs) for index in (0, 1, 99)
                )
                row(
                    f"key to {name}, 24 MP",
                    f"first picture after {first_ms:.0f} ms, second after {own_ms:.0f} ms, last after {last_ms:.0f} ms",
                )


def darkslide(bench: Bench, source: Path, output: Path) -> Command:
    return [bench.binary, "export", source, "-o", output, "--format", "jpg", "--quality", "90"]


def darktable(bench: Bench, source: Path, output: Path) -> Command:
    settings = ["--configdir", f"{bench.folder}/darktable", "--conf", "plugins/imageio/format/jpeg/quality=90"]
    return ["darktable-cli", source, output, "--out-ext", "jpg", "--core", *settings]


def rawtherapee(_: Bench, source: Path, output: Path) -> Command:
    # Without -d it would apply no profile at all, where its window applies the default one.
    return ["rawtherapee-cli", "-o", output, "-d", "-j90", "-c", *sorted(source.iterdir())]


def batch(bench: Bench) -> None:
    programs: dict[str, Callable[[Bench, Path, Path], Command]] = {"Darkslide": darkslide}
    for name, command in {"darktable-cli": darktable, "rawtherapee-cli": rawtherapee}.items():
        if shutil.which(name):
            programs[name] = command
    two_cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    output = bench.folder / "exported"
    for name, program in programs.items():
        # One photo warms the caches.
        for count in (1, BATCH):
            output.mkdir()
            cost = run_once(["taskset", "-c", two_cores, *program(bench, shoot(bench, count), output)])
            if len(list(output.glob("*.jpg"))) != count:
                raise RuntimeError(f"{name} did not export all {count} photos")
            shutil.rmtree(output)
        row(
            f"{BATCH} RAWs of 24 MP to JPEG on two cores, {name}",
            f"{cost.seconds / BATCH:.2f} s each, {cost.cpu_seconds / BATCH:.2f} s of CPU, {cost.peak_bytes >> 20} MB",
        )


PARTS = {"kernels": kernels, "start": start, "decoding": decoding, "window": next_photo, "batch": batch}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    add_parts_argument(parser, PARTS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.binary.resolve(), Path(folder))
        device = bench.device()
        row("device", device.description)
        usual_parts = ["start", "decoding", "window", "batch" if device.is_cpu else "kernels"]
        for name in arguments.parts or usual_parts:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
