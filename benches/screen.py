"""A virtual X screen whose pixels are read from its memory, to drive and watch the real window from outside."""

import ctypes
import json
import mmap
import os
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from measure import Command


class Point(NamedTuple):
    x: int
    y: int


USUAL_SIZE = Point(1440, 900)
PHOTO_MIDDLE = Point(700, 450)
# From the bottom right corner to the status bar's badge, which has a colour while the picture is a draft.
TO_BADGE = Point(-60, -14)
# Where the pointer hovers over nothing.
REST = Point(700, 5)
STRIP_PIXELS = 50
PATIENCE_SECONDS = 120


def wait_until(condition: Callable[[], bool]) -> float:
    """Returns the seconds that it took."""
    started = time.perf_counter()
    while not condition():
        if time.perf_counter() - started > PATIENCE_SECONDS:
            raise TimeoutError("the window did not change")
        time.sleep(0.001)
    return time.perf_counter() - started


class Screen:
    def __init__(self, folder: Path, display: str, size: Point) -> None:
        self.size = size
        with (folder / "Xvfb_screen0").open("rb") as file:
            self.memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        # The file is in XWD format: a header, 12 bytes for each colour of a palette, and then the pixels.
        header = struct.unpack(">25I", self.memory[:100])
        header_bytes = header[0]
        palette_colours = header[19]
        self.pixels_start = header_bytes + 12 * palette_colours

        self.home = folder / "home"
        make_home(self.home)
        self.environment = {**os.environ, "DISPLAY": display, "WAYLAND_DISPLAY": ""}
        for kind in ("CONFIG", "DATA", "CACHE"):
            self.environment[f"XDG_{kind}_HOME"] = str(self.home)

        # Starting xdotool takes longer than a frame, so the input that is timed is sent from this process.
        self.xlib = ctypes.CDLL("libX11.so.6")
        self.xtest = ctypes.CDLL("libXtst.so.6")
        self.xlib.XOpenDisplay.restype = ctypes.c_void_p
        self.connection = ctypes.c_void_p(self.xlib.XOpenDisplay(display.encode()))

    def move_pointer(self, right: int) -> None:
        self.xtest.XTestFakeRelativeMotionEvent(self.connection, right, 0, 0)
        self.xlib.XFlush(self.connection)

    def press(self, key: str) -> None:
        code = self.xlib.XKeysymToKeycode(self.connection, self.xlib.XStringToKeysym(key.encode())) & 255
        for is_down in (True, False):
            self.xtest.XTestFakeKeyEvent(self.connection, code, is_down, 0)
        self.xlib.XFlush(self.connection)

    def set_panels(self, **panels: bool) -> None:
        """For the next window that opens."""
        settings = {"panels": panels, "window": {"size": self.size}}
        (self.home / "darkslide/settings.json").write_text(json.dumps(settings))

    def strip(self, start: Point) -> bytes:
        """A short row of pixels, each as blue, green, red and a spare byte."""
        offset = self.pixels_start + 4 * (start.y * self.size.x + start.x)
        return self.memory[offset : offset + 4 * STRIP_PIXELS]

    def has_colour(self, start: Point) -> bool:
        """The window itself is grey, so colour means that a picture or a badge is there."""
        strip = self.strip(start)
        return strip[0::4] != strip[2::4]

    def shows_photo(self) -> bool:
        return self.has_colour(self.photo_middle())

    def photo_middle(self) -> Point:
        return Point(self.size.x // 2 - 20, self.size.y // 2)

    def shows_draft(self) -> bool:
        return self.has_colour(Point(self.size.x + TO_BADGE.x, self.size.y + TO_BADGE.y))

    def xdotool(self, *words: str | int) -> None:
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)

    @contextmanager
    def running(self, command: Command) -> Iterator[subprocess.Popen[bytes]]:
        """Starts the program once the last window has gone, and kills it afterwards."""
        wait_until(lambda: not self.shows_photo())
        with subprocess.Popen(command, env=self.environment) as process:
            try:
                yield process
            finally:
                process.kill()


def make_home(home: Path) -> None:
    """Gives the window settings, data and thumbnails of its own, and the user's compiled kernels."""
    caches = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    (home / "darkslide").mkdir(parents=True)
    for cache in ("pocl", "mesa_shader_cache", "fontconfig", "darkslide/kernels"):
        (caches / cache).mkdir(parents=True, exist_ok=True)
        (home / cache).symlink_to(caches / cache)


@contextmanager
def virtual_screen(folder: Path, size: Point = USUAL_SIZE) -> Iterator[Screen]:
    geometry = f"{size.x}x{size.y}x24"
    command: Command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", geometry, "-fbdir", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            number = int(server.stdout.readline())
            screen = Screen(folder, f":{number}", size)
            yield screen
            screen.xlib.XCloseDisplay(screen.connection)
        finally:
            server.terminate()
