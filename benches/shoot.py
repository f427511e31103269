"""Measures work on whole folders: 5,000 photos in the window, batches beside darktable-cli, and kills.

`scripts/bench shoot` sets up what this needs.
"""

import argparse
import itertools
import json
import random
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import batches
import photos
from measure import Bench, add_parts_argument, p95, row
from screen import PHOTO_MIDDLE, REST, Point, Screen, virtual_screen, wait_until

# In the grid without a side panel: the first cell's picture, the last one's in sight, and a column of pixels.
FIRST_CELL = Point(290, 105)
LAST_CELL = Point(1320, 800)
COLUMN = [Point(290, y) for y in range(40, 240, 5)]
THUMBNAILS = "darkslide/thumbnails"
WHEEL_DOWN = 5
# Each pasted edit has this much more exposure than the last, so a sidecar tells which of them it holds.
EV_PER_PASTE = 1e-4


def thumbnail_count(screen: Screen) -> int:
    return len(list((screen.home / THUMBNAILS).glob("*.jpg")))


def forget_thumbnails(screen: Screen) -> None:
    shutil.rmtree(screen.home / THUMBNAILS, ignore_errors=True)


def peak_mb(process: subprocess.Popen[bytes]) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def first_screen(bench: Bench, screen: Screen) -> None:
    def grid_is_full() -> bool:
        return screen.has_colour(FIRST_CELL) and screen.has_colour(LAST_CELL)

    def grid_is_rendered() -> bool:
        return thumbnail_count(screen) >= 35

    full = {"every cell has a picture": grid_is_full}
    rendered = {"35 thumbnails are rendered": grid_is_rendered}
    time_start(bench, screen, "editor", {"the photo shows": screen.shows_photo})
    time_start(bench, screen, "grid", full | rendered, grid=True)
    time_start(bench, screen, "grid, cached", full, grid=True, cached=True)


def time_start(
    bench: Bench,
    screen: Screen,
    name: str,
    milestones: dict[str, Callable[[], bool]],
    grid: bool = False,
    cached: bool = False,
) -> None:
    folder = photos.linked_copies(photos.camera_jpeg(bench.folder), 5000)
    times: dict[str, list[float]] = {milestone: [] for milestone in milestones}
    for _ in range(6):
        screen.set_panels(grid=grid, hide_side=grid)
        if not cached:
            forget_thumbnails(screen)
        wait_until(lambda: not screen.has_colour(FIRST_CELL))
        with screen.running([bench.binary, folder]):
            started = time.perf_counter()
            for milestone, is_reached in milestones.items():
                wait_until(is_reached)
                times[milestone].append(time.perf_counter() - started)
    # The first start warms the caches.
    medians = [f"{milestone} after {statistics.median(seconds[1:]):.2f} s" for milestone, seconds in times.items()]
    row(f"start on 5,000 photos of 24 MP, {name}", ", ".join(medians))


def scrolling(bench: Bench, screen: Screen) -> None:
    small = photos.linked_copies(photos.jpeg(bench.folder, 640, 480), 5000)
    large = photos.linked_copies(photos.camera_jpeg(bench.folder), 5000)
    screen.set_panels(grid=True, hide_side=True)
    forget_thumbnails(screen)
    scrolling_memory(bench, screen, small)
    for name, folder in {"cached": small, "while 24 MP photos decode": large}.items():
        with screen.running([bench.binary, folder]):
            wait_until(lambda: screen.has_colour(LAST_CELL))
            gaps = frame_gaps(screen, clicks=400)
        row(f"scrolling 5,000, {name}", f"a frame every {statistics.median(gaps):.0f} ms, p95 {p95(gaps):.0f} ms")


def scrolling_memory(bench: Bench, screen: Screen, folder: Path) -> None:
    """Scrolls on whenever the thumbnails in sight are done, until that brings no more."""
    with screen.running([bench.binary, folder]) as process:
        wait_until(lambda: thumbnail_count(screen) > 0)
        early_mb = 0.0
        idle_scrolls = 0
        while idle_scrolls < 10:
            before = thumbnail_count(screen)
            time.sleep(0.3)
            if thumbnail_count(screen) == before:
                screen.xdotool("mousemove", *PHOTO_MIDDLE, "click", "--repeat", 12, "--delay", 1, WHEEL_DOWN)
                idle_scrolls += 1
            else:
                idle_scrolls = 0
            if before <= 500:
                early_mb = peak_mb(process)
        row(
            "memory, scrolling through 5,000",
            f"{early_mb:.0f} MB after 500 thumbnails, {peak_mb(process):.0f} MB after {thumbnail_count(screen)}",
        )


def frame_gaps(screen: Screen, clicks: int) -> list[float]:
    """The milliseconds between the changes of the screen while the wheel turns."""
    wheel = threading.Thread(target=screen.xdotool, args=("click", "--repeat", clicks, "--delay", 15, WHEEL_DOWN))
    wheel.start()
    changes: list[float] = []
    last_pixels = b""
    while wheel.is_alive():
        pixels = b"".join(screen.strip(point) for point in COLUMN)
        # One frame can be seen half drawn and then whole.
        is_same_frame = bool(changes) and time.perf_counter() - changes[-1] <= 0.005
        if pixels != last_pixels and not is_same_frame:
            changes.append(time.perf_counter())
        last_pixels = pixels
        time.sleep(0.002)
    return [1e3 * (later - earlier) for earlier, later in itertools.pairwise(changes[1:])]


def paste_edit(screen: Screen, number: int) -> float:
    """Returns the time of the paste."""
    edit = {"version": 1, "steps": [{"filter": "exposure", "params": {"ev": number * EV_PER_PASTE}}]}
    copy = ["xclip", "-selection", "clipboard"]
    subprocess.run(copy, input=json.dumps(edit), env=screen.environment, text=True, check=True)
    pasted_at = time.perf_counter()
    screen.xdotool("key", "ctrl+v", "sleep", "0.08")
    return pasted_at


def pastes_saved(photo: Path) -> int:
    sidecar = photo.with_name(f"{photo.name}.darkslide.json")
    if not sidecar.exists():
        return 0
    ev: float = json.loads(sidecar.read_text())["steps"][0]["params"]["ev"]
    return round(ev / EV_PER_PASTE) + 1


def kills(bench: Bench, screen: Screen) -> None:
    """Pastes a new edit about ten times a second, and measures the age of the oldest one that a kill loses."""
    if not shutil.which("xclip"):
        row("kills", "needs xclip")
        return
    photo = photos.linked_copies(photos.jpeg(bench.folder, 640, 480), 1) / "IMG_0.jpg"
    screen.set_panels(hide_side=True)
    chance = random.Random(6)
    paste_times: list[float] = []
    ages = []
    for _ in range(200):
        earlier_pastes = len(paste_times)
        with screen.running([bench.binary, photo]) as process:
            wait_until(screen.shows_photo)
            screen.xdotool("mousemove", *REST, "search", "--name", "Darkslide", "windowfocus")
            killer = threading.Timer(chance.uniform(1.0, 1.5), process.kill)
            killer.start()
            killed_at = time.perf_counter() + killer.interval
            while process.poll() is None:
                paste_times.append(paste_edit(screen, len(paste_times)))
        lost = paste_times[max(pastes_saved(photo), earlier_pastes) :]
        ages.append(max(0.0, killed_at - lost[0]) if lost else 0.0)
    row(
        "200 kills while editing",
        f"lost the last {statistics.median(ages):.2f} s at the median, {max(ages):.2f} s at most",
    )


WINDOW_PARTS = {"first-screen": first_screen, "scrolling": scrolling, "kills": kills}
PARTS = ["batches", *WINDOW_PARTS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    add_parts_argument(parser, PARTS)
    arguments = parser.parse_args()
    parts = arguments.parts or PARTS
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.binary.resolve(), Path(folder))
        if "batches" in parts:
            batches.beside_darktable(bench)
        window_parts = [WINDOW_PARTS[name] for name in parts if name in WINDOW_PARTS]
        if window_parts:
            with virtual_screen(bench.folder) as screen:
                for part in window_parts:
                    part(bench, screen)


if __name__ == "__main__":
    main()
