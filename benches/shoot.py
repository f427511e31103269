"""Measures work on whole folders: 5,000 photos in the window, batches beside darktable-cli, and kills.

Run it with the Python that `scripts/bench` sets up: `python benches/shoot.py target/release/darkslide [PART...]`.
"""

import argparse
import io
import itertools
import json
import os
import random
import resource
import shutil
import statistics
import struct
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageStat

from measure import Bench, Command, flags, percentile, row, run_once
from window import Screen, running, use_panels, wait

# In the grid without a side panel: the first cell's picture, the last one's in sight, and a column of pixels.
FIRST, LAST = (60, 105), (1320, 800)
COLUMN = [(60, y) for y in range(40, 240, 5)]
THUMBNAILS = "home/darkslide/thumbnails"
LIKE_EDIT = ["exposure:ev=0.5", "unsharp:sigma=2,gain=0.5"]


def linked_folder(bench: Bench, photo: Path, count: int) -> Path:
    folder = bench.folder / f"{count} of {photo.stem}"
    if not folder.exists():
        folder.mkdir()
        for number in range(count):
            os.link(photo, folder / f"IMG_{number}.jpg")
    return folder


def camera_jpeg(bench: Bench) -> Path:
    """24 MP, with the small preview in its EXIF that every camera writes."""
    path, preview = bench.folder / "camera.jpg", io.BytesIO()
    if not path.exists():
        Image.open(bench.jpeg()).resize((160, 107)).save(preview, "JPEG")
        entries = struct.pack("<HHIIHHII", 513, 4, 1, 44, 514, 4, 1, preview.tell())
        exif = b"Exif\0\0II*\0" + struct.pack("<IHIH", 8, 0, 14, 2) + entries + bytes(4) + preview.getvalue()
        path.write_bytes(b"\xff\xd8\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + bench.jpeg().read_bytes()[2:])
    return path


def made(bench: Bench) -> int:
    return len(list((bench.folder / THUMBNAILS).glob("*.jpg")))


def has_colour(screen: Screen, at: tuple[int, int]) -> bool:
    strip = screen.strip(at)
    return strip[0::4] != strip[2::4]


def peak_mb(process: subprocess.Popen[bytes]) -> float:
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def first_screen(bench: Bench, screen: Screen) -> None:
    folder = linked_folder(bench, camera_jpeg(bench), 5000)
    pictures = {"every cell has a picture": lambda: has_colour(screen, FIRST) and has_colour(screen, LAST)}
    cases = [
        ("editor", {"the photo shows": screen.shows_photo}),
        ("grid", pictures | {"48 thumbnails are rendered": lambda: made(bench) >= 48}),
        ("grid, cached", pictures),
    ]
    for name, marks in cases:
        times: dict[str, list[float]] = {mark: [] for mark in marks}
        for _ in range(6):
            use_panels(bench, screen, grid="grid" in name, hide_side="grid" in name)
            if "cached" not in name:
                shutil.rmtree(bench.folder / THUMBNAILS, ignore_errors=True)
            wait(lambda: not has_colour(screen, FIRST))
            with running([bench.binary, folder], screen):
                started = time.perf_counter()
                for mark, is_reached in marks.items():
                    wait(is_reached)
                    times[mark].append(time.perf_counter() - started)
        medians = [f"{mark} after {statistics.median(seconds[1:]):.2f} s" for mark, seconds in times.items()]
        row(f"start on 5,000 photos of 24 MP, {name}", ", ".join(medians))


def frame_gaps(screen: Screen, clicks: int) -> list[float]:
    """The milliseconds between the changes of the screen while the wheel turns."""
    wheel = threading.Thread(target=screen.send, args=("click", "--repeat", clicks, "--delay", 15, 5))
    wheel.start()
    changes: list[float] = []
    last = b""
    while wheel.is_alive():
        now = b"".join(screen.strip(at) for at in COLUMN)
        if now != last and (not changes or time.perf_counter() - changes[-1] > 0.005):
            changes.append(time.perf_counter())
        last = now
        time.sleep(0.002)
    return [1e3 * (later - earlier) for earlier, later in itertools.pairwise(changes[1:])]


def scrolling(bench: Bench, screen: Screen) -> None:
    use_panels(bench, screen, grid=True, hide_side=True)
    shutil.rmtree(bench.folder / THUMBNAILS, ignore_errors=True)
    with running([bench.binary, linked_folder(bench, bench.jpeg(640, 480), 5000)], screen) as process:
        wait(lambda: made(bench) > 0)
        early, fruitless = 0.0, 0
        # On to the next screen whenever this one is done, until that brings no more.
        while fruitless < 10:
            before = made(bench)
            time.sleep(0.3)
            fruitless = fruitless + 1 if made(bench) == before else 0
            if fruitless:
                screen.send("mousemove", 700, 450, "click", "--repeat", 12, "--delay", 1, 5)
            early = peak_mb(process) if before <= 500 else early
        peaks = f"{early:.0f} MB after 500 thumbnails, {peak_mb(process):.0f} MB after {made(bench)}"
        row("memory, scrolling through 5,000", peaks)
    for name, photo, count in [
        ("cached", bench.jpeg(640, 480), 5000),
        ("while 24 MP photos decode", camera_jpeg(bench), 5000),
    ]:
        with running([bench.binary, linked_folder(bench, photo, count)], screen):
            wait(lambda: has_colour(screen, LAST))
            gaps = frame_gaps(screen, 400)
        row(
            f"scrolling 5,000, {name}",
            f"a frame every {statistics.median(gaps):.0f} ms, p95 {percentile(gaps, 0.95):.0f} ms",
        )


def kills(bench: Bench, screen: Screen) -> None:
    """Pastes a new edit about ten times a second. The age is that of the oldest one that the kill lost."""
    if not shutil.which("xclip"):
        return row("kills", "needs xclip")
    photo = linked_folder(bench, bench.jpeg(640, 480), 1) / "IMG_0.jpg"
    sidecar, chance, ages = photo.with_name(f"{photo.name}.darkslide.json"), random.Random(6), []
    use_panels(bench, screen, hide_side=True)
    sent: list[float] = []
    for _ in range(200):
        first = len(sent)
        with running([bench.binary, photo], screen) as process:
            wait(screen.shows_photo)
            screen.send("mousemove", 700, 5, "search", "--name", "Darkslide", "windowfocus")
            killer = threading.Timer(chance.uniform(1.0, 1.5), process.kill)
            killer.start()
            killed = time.perf_counter() + killer.interval
            while process.poll() is None:
                edit = {"version": 1, "steps": [{"filter": "exposure", "params": {"ev": len(sent) / 1e4}}]}
                copy = ["xclip", "-selection", "clipboard"]
                subprocess.run(copy, input=json.dumps(edit), env=screen.environment, text=True, check=True)
                sent.append(time.perf_counter())
                screen.send("key", "ctrl+v", "sleep", "0.08")
        kept = round(json.loads(sidecar.read_text())["steps"][0]["params"]["ev"] * 1e4) if sidecar.exists() else -1
        lost = sent[max(kept + 1, first) :]
        ages.append(max(0.0, killed - lost[0]) if lost else 0.0)
    row(
        "200 kills while editing",
        f"lost the last {statistics.median(ages):.2f} s at the median, {max(ages):.2f} s at most",
    )


def darktable_edit(bench: Bench) -> Path:
    """`LIKE_EDIT`, as darktable's exposure and sharpen."""
    modules = [
        ("exposure", 6, struct.pack("<iffffi", 0, 0, 0.5, 50, -4, 0)),
        ("sharpen", 1, struct.pack("<3f", 2, 0.5, 0.5)),
    ]
    history = "".join(
        f'<rdf:li darktable:num="{number}" darktable:operation="{name}" darktable:enabled="1" '
        f'darktable:modversion="{version}" darktable:params="{params.hex()}" darktable:multi_priority="0"/>'
        for number, (name, version, params) in enumerate(modules)
    )
    path = bench.folder / "like.xmp"
    path.write_text(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4" '
        'darktable:auto_presets_applied="1" darktable:history_end="2" darktable:iop_order_version="3">'
        f"<darktable:history><rdf:Seq>{history}</rdf:Seq></darktable:history></rdf:Description></rdf:RDF></x:xmpmeta>"
    )
    return path


def batches(bench: Bench) -> None:
    photo, out = bench.jpeg(1800, 1200), bench.folder / "exported"

    def ours(folder: Path) -> Command:
        return [bench.binary, "export", folder, "-o", out, "--format", "jpg", *flags(LIKE_EDIT)]

    def darktable(folder: Path) -> Command:
        settings = ["--configdir", f"{bench.folder}/darktable", "--conf", "plugins/imageio/format/jpeg/quality=90"]
        return ["darktable-cli", folder, darktable_edit(bench), out, "--out-ext", "jpg", "--core", *settings]

    def run(command: Callable[[Path], Command], count: int) -> tuple[float, float, float, float]:
        """Seconds, CPU seconds, peak MB, and a result's mean level, which shows that the edits are alike."""
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        wall, resident = run_once(command(linked_folder(bench, photo, count)))
        after, results = resource.getrusage(resource.RUSAGE_CHILDREN), list(out.iterdir())
        if len(results) != count:
            raise RuntimeError(f"{len(results)} of {count} photos were exported")
        level = statistics.mean(ImageStat.Stat(Image.open(results[0])).mean)
        return wall, sum(after[:2]) - sum(before[:2]), resident / 2**20, level

    cases = [("Darkslide", ours, 20), ("Darkslide", ours, 200)]
    cases += [("darktable-cli", darktable, 200)] if shutil.which("darktable-cli") else []
    for _, command, _ in cases:
        run(command, 1)
    # In turns, so that a busy spell falls on all alike.
    rounds = [[run(command, count) for _, command, count in cases] for _ in range(3)]
    for (name, _, count), runs in zip(cases, zip(*rounds, strict=True), strict=True):
        wall, cpu, peak, level = map(statistics.median, zip(*runs, strict=True))
        row(
            f"{count} JPEGs of 2 MP, {name}", f"{wall:.1f} s, {cpu:.1f} s of CPU, {peak:.0f} MB; mean level {level:.1f}"
        )


def main() -> None:
    in_window = {"first-screen": first_screen, "scrolling": scrolling, "kills": kills}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("only", nargs="*", help=f"some of: batches, {', '.join(in_window)}")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench, parts = Bench(arguments.binary.resolve(), Path(folder)), arguments.only or ["batches", *in_window]
        if "batches" in parts:
            batches(bench)
        xvfb = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1440x900x24", "-fbdir", folder]
        with subprocess.Popen(xvfb, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                screen = Screen(bench.folder / "Xvfb_screen0", f":{int(next(iter(server.stdout or [])))}")
                for part in (in_window[name] for name in parts if name != "batches"):
                    part(bench, screen)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
