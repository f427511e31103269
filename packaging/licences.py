"""Checks the licences of the crates that Darkslide is built from, and writes the notices that go with its binary.

python3 packaging/licences.py check      every platform's crates, and the build's
python3 packaging/licences.py notices    those linked into this machine's program, to standard output
"""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ALLOWED = {
    "0BSD",
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "ISC",
    "MIT",
    "MPL-2.0",
    "NCSA",
    "OFL-1.1",
    "Ubuntu-font-1.0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
}
# Allowed only as long as `--no-default-features` leaves the crate out.
OPTIONAL = {"rawler": {"LGPL-2.1"}}
# Searched for at any depth, which finds those of bundled C libraries and fonts too.
NOTICE = re.compile(r"(?i)^(un)?licen[cs]e|^copying|^copyright|^notice|^patents|^readme\.ijg$")
NOT_TEXT = {".rs", ".rtf"}
NOT_LINKED = {"assets", "examples", "tests"}
PREFACE = """\
Darkslide contains the Rust standard library (MIT OR Apache-2.0) and the crates listed here. Each crate's source is at
https://crates.io/crates/NAME/VERSION. Where a crate offers a choice of licences, Darkslide takes a permissive one.

The crate turbojpeg-sys contains the C library libjpeg-turbo, and libwebp-sys contains libwebp. This software is based
in part on the work of the Independent JPEG Group.

Camera RAW is decoded by rawler, which is under the GNU Lesser General Public License 2.1, printed below. It is linked
statically and unmodified. To use another version of it, name that under [patch.crates-io] in the Cargo.toml of
Darkslide's source and run `cargo build --release`. Add `--no-default-features` to leave it out.
"""


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    licence: str
    authors: list[str]
    folder: Path

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    def notices(self) -> list[Path]:
        """The licence files, relative to the crate."""
        files = (file.relative_to(self.folder) for file in self.folder.rglob("*") if file.is_file())
        return sorted(
            file
            for file in files
            if (NOTICE.match(file.name) or file.match("fonts/*.txt") or file.match("LICENSES/*"))
            and file.suffix not in NOT_TEXT
            and file.parts[0] not in NOT_LINKED
        )


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=ROOT, encoding="utf-8")


def crates(*selection: str) -> list[Crate]:
    """The dependencies that `cargo tree` lists with these options."""
    listed = {tuple(line.split()[:2]) for line in cargo("tree", "--prefix=none", *selection).splitlines()}
    return [
        Crate(each["name"], each["version"], each["license"] or "", each["authors"], Path(each["manifest_path"]).parent)
        for each in json.loads(cargo("metadata", "--format-version=1", "--all-features"))["packages"]
        if (each["name"], f"v{each['version']}") in listed and Path(each["manifest_path"]).parent != ROOT
    ]


def permits(expression: str, allowed: set[str]) -> bool:
    """Whether the allowed licences are enough to meet an SPDX expression.

    >>> [permits(text, {"MIT"}) for text in ["GPL-2.0-only OR MIT", "Zlib/MIT", "(Zlib OR MIT) AND MIT"]]
    [True, True, True]
    >>> [permits(text, {"MIT"}) for text in ["", "AGPL-3.0", "MIT AND GPL-3.0", "(MIT OR Zlib) AND GPL-3.0"]]
    [False, False, False, False]
    """
    if group := re.search(r"\(([^()]*)\)", expression):
        verdict = "met" if permits(group[1], allowed) else "unmet"
        return permits(expression.replace(group[0], verdict), allowed | {"met"})
    choices = re.split(" OR |/", expression)
    return any(all(part.strip() in allowed for part in choice.split(" AND ")) for choice in choices)


def check() -> None:
    everywhere = ("--target=all", "--edges=normal,build")
    required, every = crates(*everywhere, "--no-default-features"), crates(*everywhere, "--all-features")
    refused = [
        f"error: {crate} is under {crate.licence or 'no stated licence'}, which is not allowed"
        for crate in every
        if not permits(crate.licence, ALLOWED if crate in required else ALLOWED | OPTIONAL.get(crate.name, set()))
    ]
    if refused:
        sys.exit("\n".join(refused))
    print(f"The licences of all {len(every)} crates are allowed.")


def notices() -> None:
    print(PREFACE)
    holders: dict[str, list[str]] = defaultdict(list)
    for crate in crates("--edges=normal,no-proc-macro"):
        print(f"{crate}: {crate.licence}")
        files = crate.notices()
        if not files:
            authors = ", ".join(crate.authors) or f"the authors of {crate.name}"
            print(f"    By {authors}. It has no licence file of its own; the standard terms are among those below.")
        for file in files:
            holders[(crate.folder / file).read_text("utf-8", "replace").strip()].append(f"{crate}: {file}")
    for text, names in holders.items():
        print("", "=" * 120, *names, "=" * 120, "", text, sep="\n")


if __name__ == "__main__":
    commands = {"check": check, "notices": notices}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    commands[parser.parse_args().command]()
