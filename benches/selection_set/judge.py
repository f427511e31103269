"""Says how often Darkslide's subject and sky are right on the labelled photos, in colour and in black and white.

Usage: judge.py PROGRAM FOLDER [MODEL_FOLDER]. The photos and their masks are kept in FOLDER.
"""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from labelled import load_model, photos, prepare
from numpy.typing import NDArray
from PIL import Image

# A mask is right if its intersection with the label is this share of their union, or is empty where that is.
RIGHT = 0.8


def select(program: str, photo: Path, kind: str, folder: Path) -> NDArray[np.bool_]:
    mask = folder / "mask.png"
    command = [program, "select", str(photo), "--what", kind, "-o", str(mask), "--overwrite"]
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    return np.array(Image.open(mask).resize((256, 256), Image.Resampling.BOX)) > 127


def main() -> None:
    program, folder = sys.argv[1], Path(sys.argv[2])
    model = load_model(Path(sys.argv[3]) if len(sys.argv) > 3 else None)
    verdicts = defaultdict(list)
    for photo in photos(folder):
        # The others have shaped the cues, and would flatter them.
        if not photo.is_held_out:
            continue
        labels = prepare(model, photo, folder)
        Image.open(photo.path).convert("L").save(folder / "grey.png", compress_level=1)
        for kind, label in photo.labels.items():
            if (kind, label) == ("subject", "none"):
                continue
            for look, file in [("colour", photo.path), ("black and white", folder / "grey.png")]:
                found, wanted = select(program, file, kind, folder), labels[kind].astype(bool)
                overlap = (found & wanted).sum() / (found | wanted).sum() if (found | wanted).any() else 1.0
                verdicts[f"no {kind}" if label == "none" else kind, look].append(overlap >= RIGHT)
                if overlap < RIGHT:
                    print(f"{photo.name}, {look}: {kind} overlaps by {overlap:.2f}", file=sys.stderr)
    for (kind, look), all_right in sorted(verdicts.items()):
        print(f"| {kind} | {look} | {sum(all_right)} of {len(all_right)} |")


if __name__ == "__main__":
    main()
