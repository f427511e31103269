"""Times removing and selecting. The times of what runs on the host come from Darkslide's own log."""

import json
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

import photos
from measure import Bench, row
from workloads import Drag

# A dab that is 500 of the photo's 6,000 pixels wide.
HOLE = {"kind": "brush", "params": {"strokes": [[250 / 6000, 0, 1, 0, 0.5, 0.5]]}}
ENCODE = """
import os, statistics, timeit, torch, transformers
torch.set_grad_enabled(False)
model = transformers.Sam2Model.from_pretrained(os.environ.get("DARKSLIDE_MODEL", "facebook/sam2.1-hiera-tiny"))
times = timeit.repeat(lambda: model.get_image_embeddings(torch.rand(1, 3, 1024, 1024)), number=1, repeat=4)
print(statistics.median(times[1:]))
"""


def write_recipe(folder: Path, steps: list[dict[str, object]]) -> Path:
    path = folder / "retouch.json"
    path.write_text(json.dumps({"version": 2, "steps": steps}))
    return path


def logged_times(bench: Bench, recipe: Path, words: str) -> list[float]:
    command = bench.export_command(photos.jpeg(bench.folder), "--recipe", str(recipe))
    environment = os.environ | {"RUST_LOG": "darkslide=debug"}
    log = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr
    return [float(ms) for ms in re.findall(words + r".* in ([\d.]+) ms", log)]


def removal(bench: Bench) -> None:
    recipe = write_recipe(bench.folder, [{"filter": "exposure"}, {"filter": "remove", "mask": {"parts": [HOLE]}}])
    times = [logged_times(bench, recipe, "answered step")[0] for _ in range(6)]
    row("Finding the patches for a hole 500 pixels wide", f"{statistics.median(times[1:]):.0f} ms")
    drag = Drag("Dragging a step before that removal", ["--recipe", str(recipe), "--drag", "1.ev", "--frames", "60"])
    row(drag.name, str(bench.time_drag(drag, photos.jpeg(bench.folder), bench.device().view)))


def selection(bench: Bench) -> None:
    """It needs the model, which `darkslide select` fetches."""
    kinds: list[dict[str, object]] = [
        {"kind": "object", "params": {"clicks": [[x / 13, 0.4, 1]]}} for x in range(1, 12)
    ]
    kinds += [{"kind": "subject"}, {"kind": "sky"}]
    recipe = write_recipe(bench.folder, [{"filter": "exposure", "mask": {"parts": [kind]}} for kind in kinds])
    encodings = [logged_times(bench, recipe, "encoded the photo")[0] for _ in range(3)]
    first, *clicks, subject, _ = logged_times(bench, recipe, "answered step")
    row("Encoding a photo", f"{statistics.median(encodings):.0f} ms", f"transformers: {time_transformers()}")
    row("The first click, with loading the model and reducing the photo", f"{first:.0f} ms")
    row("A further click", f"median {statistics.median(clicks):.0f} ms, at most {max(clicks):.0f} ms")
    row("Then the subject", f"{subject:.0f} ms")


def time_transformers() -> str:
    """In a process of its own, where this folder's `kernels` does not hide the package of that name."""
    timing = subprocess.run([sys.executable, "-c", ENCODE], capture_output=True, text=True, check=False)
    return f"{1000 * float(timing.stdout):.0f} ms" if timing.returncode == 0 else "not installed"
