"""Times the real window from outside: its start, a drag, the next photo, and what it costs when idle."""

import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
from PIL import Image

import photos
from measure import Bench, p95, row
from screen import REST, USUAL_SIZE, Point, Screen, virtual_screen, wait_until
from workloads import THE_EDIT, flags

FIRST_SLIDER = Point(143, 233)


def cpu_ms(process: subprocess.Popen[bytes]) -> int:
    fields = Path(f"/proc/{process.pid}/stat").read_text().split()
    user_ticks = int(fields[13])
    system_ticks = int(fields[14])
    return (user_ticks + system_ticks) * 1000 // os.sysconf("SC_CLK_TCK")


def first_picture(bench: Bench, screen: Screen, photo: Path) -> None:
    starts = []
    decodes = []
    for _ in range(6):
        with screen.running([bench.binary, photo]):
            starts.append(wait_until(screen.shows_photo))
        started = time.perf_counter()
        Image.open(photo).load()
        decodes.append(time.perf_counter() - started)
    # The first start warms the caches.
    start = statistics.median(starts[1:])
    row("start to first picture", f"{start:.2f} s; libjpeg-turbo decodes it in {statistics.median(decodes):.2f} s")


def nudge_ms(screen: Screen) -> float:
    """Moves the pointer by a pixel, and waits for the picture to change. Rightwards, it would stick at neutral."""
    time.sleep(0.05)
    before = screen.strip(screen.photo_middle())
    screen.move_pointer(-1)
    return 1e3 * wait_until(lambda: screen.strip(screen.photo_middle()) != before)


def drag_then_idle(bench: Bench, screen: Screen, photo: Path) -> None:
    with screen.running([bench.binary, photo, *flags(THE_EDIT)]) as process:
        wait_until(screen.shows_photo)
        # A first drag compiles the drafts' kernels.
        screen.xdotool("mousemove", *FIRST_SLIDER, "mousedown", 1)
        screen.xdotool("mousemove_relative", "--", -10, 0, "sleep", 1, "mouseup", 1)
        time.sleep(1)
        wait_until(lambda: not screen.shows_draft())

        screen.xdotool("mousedown", 1)
        times = [nudge_ms(screen) for _ in range(60)]
        screen.xdotool("mouseup", 1, "mousemove", *REST)
        exact = wait_until(lambda: not screen.shows_draft())
        row(
            "input to paint, the edit",
            f"median {statistics.median(times):.0f} ms, p95 {p95(times):.0f} ms; exact {exact:.1f} s after release",
        )

        time.sleep(3)
        before = cpu_ms(process)
        time.sleep(5)
        row("idle for 5 s", f"{cpu_ms(process) - before} ms of CPU time")


def next_photo(bench: Bench, screen: Screen) -> None:
    """With a second's look at each photo, in which the next is decoded."""
    folder = bench.folder / "shoot"
    folder.mkdir()
    for number in range(8):
        Image.fromarray(np.roll(photos.pixels(), 60 * number, axis=1)).save(folder / f"{number}.jpg", quality=92)
    times = []
    with screen.running([bench.binary, folder / "0.jpg"]):
        wait_until(screen.shows_photo)
        screen.xdotool("mousemove", *REST, "search", "--name", "Darkslide", "windowfocus")
        time.sleep(5)
        for _ in range(7):
            times.append(step_ms(screen))
            time.sleep(1)
    row("to the next photo, sharp", f"median {statistics.median(times):.0f} ms, at most {max(times):.0f} ms")


def step_ms(screen: Screen) -> float:
    before = screen.strip(screen.photo_middle())

    def is_sharp() -> bool:
        return screen.strip(screen.photo_middle()) != before and screen.shows_photo() and not screen.shows_draft()

    screen.press("Right")
    return 1e3 * wait_until(is_sharp)


def responsiveness(bench: Bench) -> None:
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        row("window", "needs Xvfb and xdotool")
        return
    # Alone in its folder, or the others' thumbnails would be timed too.
    (bench.folder / "alone").mkdir()
    photo = Path(shutil.copy(photos.jpeg(bench.folder), bench.folder / "alone"))
    with virtual_screen(bench.folder, USUAL_SIZE if bench.device().is_cpu else Point(3840, 2160)) as screen:
        screen.xdotool("mousemove", *REST)
        screen.set_panels()
        first_picture(bench, screen, photo)
        drag_then_idle(bench, screen, photo)
        next_photo(bench, screen)
