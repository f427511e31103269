"""Times the export of a folder, beside darktable-cli."""

import shutil
import statistics
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image, ImageStat

import photos
from measure import Bench, Command, ProcessCost, row, run_once
from workloads import BATCH_EDIT, flags


@dataclass
class Batch:
    program: str
    # Takes the folders to read and to write.
    command: Callable[[Bench, Path, Path], Command]
    count: int
    costs: list[ProcessCost] = field(default_factory=list)
    # Of a result, to show that the programs' edits are alike.
    mean_level: float = 0

    def run(self, bench: Bench) -> None:
        output = bench.folder / "exported"
        output.mkdir()
        source = photos.linked_copies(photos.jpeg(bench.folder, 1800, 1200), self.count)
        self.costs.append(run_once(self.command(bench, source, output)))
        results = list(output.iterdir())
        if len(results) != self.count:
            raise RuntimeError(f"{len(results)} of {self.count} photos were exported")
        self.mean_level = statistics.mean(ImageStat.Stat(Image.open(results[0])).mean)
        shutil.rmtree(output)

    def print_row(self) -> None:
        seconds = statistics.median(cost.seconds for cost in self.costs)
        cpu_seconds = statistics.median(cost.cpu_seconds for cost in self.costs)
        peak_mb = statistics.median(cost.peak_bytes for cost in self.costs) / 2**20
        row(
            f"{self.count} JPEGs of 2 MP, {self.program}",
            f"{seconds:.1f} s, {cpu_seconds:.1f} s of CPU, {peak_mb:.0f} MB; mean level {self.mean_level:.1f}",
        )


def darkslide_command(bench: Bench, source: Path, output: Path) -> Command:
    return [bench.binary, "export", source, "-o", output, "--format", "jpg", *flags(BATCH_EDIT)]


def darktable_command(bench: Bench, source: Path, output: Path) -> Command:
    edit = bench.folder / "edit.xmp"
    edit.write_text(darktable_edit())
    settings = ["--configdir", f"{bench.folder}/darktable", "--conf", "plugins/imageio/format/jpeg/quality=90"]
    return ["darktable-cli", source, edit, output, "--out-ext", "jpg", "--core", *settings]


def darktable_edit() -> str:
    """`BATCH_EDIT`, as darktable's exposure and sharpen."""
    exposure = darktable_module(0, "exposure", version=6, params=struct.pack("<iffffi", 0, 0, 0.5, 50, -4, 0))
    sharpen = darktable_module(1, "sharpen", version=1, params=struct.pack("<3f", 2, 0.5, 0.5))
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4" '
        'darktable:auto_presets_applied="1" darktable:history_end="2" darktable:iop_order_version="3">'
        f"<darktable:history><rdf:Seq>{exposure}{sharpen}</rdf:Seq></darktable:history>"
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    )


def darktable_module(number: int, name: str, version: int, params: bytes) -> str:
    return (
        f'<rdf:li darktable:num="{number}" darktable:operation="{name}" darktable:enabled="1" '
        f'darktable:modversion="{version}" darktable:params="{params.hex()}" darktable:multi_priority="0"/>'
    )


def beside_darktable(bench: Bench) -> None:
    batches = [Batch("Darkslide", darkslide_command, 20), Batch("Darkslide", darkslide_command, 200)]
    if shutil.which("darktable-cli"):
        batches.append(Batch("darktable-cli", darktable_command, 200))
    # One photo warms the caches.
    for batch in batches:
        Batch(batch.program, batch.command, count=1).run(bench)
    # In turns, so that a busy spell falls on all alike.
    for _ in range(3):
        for batch in batches:
            batch.run(bench)
    for batch in batches:
        batch.print_row()
