"""Times the real window from outside, under Xvfb, by watching the screen's memory."""

import json
import mmap
import os
import shutil
import statistics
import struct
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from measure import TEN_STEPS, Bench, flags, percentile, row

WIDTH, HEIGHT = 1440, 900
# The middle of the photo, and the first step's first rail.
PHOTO, RAIL = (700, 450), (146, 205)
# The start of the status bar's badge.
BADGE = (1380, 886)


class Screen:
    def __init__(self, file: Path, display: str) -> None:
        with file.open("rb") as opened:
            self.memory = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
        header = struct.unpack(">25I", self.memory[:100])
        self.start = header[0] + 12 * header[19]
        self.environment = {**os.environ, "DISPLAY": display, "WAYLAND_DISPLAY": ""}

    def strip(self, at: tuple[int, int]) -> bytes:
        offset = self.start + 4 * (at[1] * WIDTH + at[0])
        return self.memory[offset : offset + 4 * 50]

    def shows_photo(self) -> bool:
        strip = self.strip(PHOTO)
        return strip[0::4] != strip[2::4]

    def shows_draft(self) -> bool:
        strip = self.strip(BADGE)
        return strip[0::4] != strip[2::4]

    def send(self, *words: str | int) -> None:
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)


def use_panels(bench: Bench, screen: Screen, **panels: bool) -> None:
    """Gives the window settings, data and thumbnails of its own, and the user's compiled kernels."""
    home, caches = bench.folder / "home", Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    if not home.exists():
        (home / "darkslide").mkdir(parents=True)
        for cache in ("pocl", "mesa_shader_cache", "fontconfig", "darkslide/kernels"):
            (caches / cache).mkdir(parents=True, exist_ok=True)
            (home / cache).symlink_to(caches / cache)
    (home / "darkslide/settings.json").write_text(json.dumps({"panels": panels}))
    screen.environment |= {f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "DATA", "CACHE")}


def wait(done: Callable[[], bool]) -> float:
    started = time.perf_counter()
    while not done():
        if time.perf_counter() - started > 120:
            raise TimeoutError("the window did not change")
        time.sleep(0.001)
    return time.perf_counter() - started


@contextmanager
def running(command: Sequence[str | Path], screen: Screen) -> Iterator[subprocess.Popen[bytes]]:
    wait(lambda: not screen.shows_photo())
    with subprocess.Popen(command, env=screen.environment) as process:
        try:
            yield process
        finally:
            process.kill()


def busy_ticks(process: subprocess.Popen[bytes]) -> int:
    return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]))


def first_picture(bench: Bench, screen: Screen, photo: Path) -> None:
    times, decodes = [], []
    for _ in range(6):
        with running([bench.binary, photo], screen):
            times.append(wait(screen.shows_photo))
        started = time.perf_counter()
        Image.open(photo).load()
        decodes.append(time.perf_counter() - started)
    first, decode = statistics.median(times[1:]), statistics.median(decodes)
    row("start to first picture", f"{first:.2f} s; libjpeg-turbo decodes it in {decode:.2f} s")


def dragging(bench: Bench, screen: Screen, photo: Path) -> None:
    with running([bench.binary, photo, *flags(TEN_STEPS)], screen) as process:
        wait(screen.shows_photo)
        screen.send("mousemove", *RAIL, "mousedown", 1, "mousemove_relative", 10, 0, "sleep", 1, "mouseup", 1)
        time.sleep(1)
        wait(lambda: not screen.shows_draft())
        screen.send("mousedown", 1)
        times = []
        for _ in range(60):
            before = screen.strip(PHOTO)
            screen.send("mousemove_relative", 1, 0)
            times.append(1e3 * wait(lambda before=before: screen.strip(PHOTO) != before))  # type: ignore[misc]
        screen.send("mouseup", 1, "mousemove", 700, 5)
        exact = wait(lambda: not screen.shows_draft())
        median, p95 = statistics.median(times), percentile(times, 0.95)
        row("input to paint, ten steps", f"median {median:.0f} ms, p95 {p95:.0f} ms; exact {exact:.1f} s after release")
        time.sleep(3)
        ticks = busy_ticks(process)
        time.sleep(5)
        row("idle for 5 s", f"{(busy_ticks(process) - ticks) * 1000 // os.sysconf('SC_CLK_TCK')} ms of CPU time")


def window(bench: Bench) -> None:
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        return row("window", "needs Xvfb and xdotool")
    size = f"{WIDTH}x{HEIGHT}x24"
    command: list[str | Path] = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", size, "-fbdir", bench.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            display = f":{server.stdout.readline().strip()}"
            screen = Screen(bench.folder / "Xvfb_screen0", display)
            screen.send("mousemove", 700, 5)
            use_panels(bench, screen)
            # Alone in its folder, or the others' thumbnails would be timed too.
            (bench.folder / "alone").mkdir()
            photo = Path(shutil.copy(bench.jpeg(), bench.folder / "alone"))
            first_picture(bench, screen, photo)
            dragging(bench, screen, photo)
        finally:
            server.terminate()
