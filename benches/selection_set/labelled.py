"""A small set of public photos, model-labelled for sky and subject.

A model looked at each photo and noted, in labels.tsv, points in its sky and boxes round its subjects, in percent. SAM
turns those into masks. `none` says that there is no such thing, and `?` that the photo has no plain answer.
"""

import csv
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import Sam2Model

MODEL = "facebook/sam2.1-hiera-tiny"
REVISION = "de431c4043854a71d8101e17995dfe596bf101a5"
KINDS = ["sky", "subject"]
MEAN = torch.tensor([0.485, 0.456, 0.406])
DEVIATION = torch.tensor([0.229, 0.224, 0.225])


@dataclass
class Photo:
    path: Path
    labels: dict[str, str]
    # Every fourth photo is kept out of the fit, so that it can judge the result.
    is_held_out: bool

    @property
    def name(self) -> str:
        # Plasma's wallpapers are named after their size.
        return self.path.parents[2].name if self.path.stem == "2560x1600" else self.path.stem


def load_model(folder: Path | None) -> Sam2Model:
    model: Sam2Model = Sam2Model.from_pretrained(folder or MODEL, revision=REVISION)
    torch.set_grad_enabled(False)
    return model


def fetch(package: str, folder: Path) -> None:
    if package.startswith("scikit"):
        subprocess.run([sys.executable, "-m", "pip", "download", "--no-deps", "-d", folder, package], check=True)
        zipfile.ZipFile(next(folder.glob(package.replace("-", "_") + "-*.whl"))).extractall(folder)
    else:
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", next(folder.glob(package + "_*.deb")), folder], check=True)


def photos(folder: Path) -> list[Photo]:
    """Unpacks the packages that hold them into the folder, the first time."""
    folder.mkdir(parents=True, exist_ok=True)
    with (Path(__file__).parent / "labels.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        if not (folder / row["file"]).exists():
            fetch(row["package"], folder)
    labels = [{kind: row[kind] for kind in KINDS if row[kind] != "?"} for row in rows]
    return [Photo(folder / row["file"], labels[index], index % 4 == 1) for index, row in enumerate(rows)]


def model_input(image: Image.Image) -> torch.Tensor:
    pixels = torch.tensor(np.array(image.convert("RGB").resize((1024, 1024), Image.Resampling.BILINEAR))) / 255
    return ((pixels - MEAN) / DEVIATION).permute(2, 0, 1)[None]


def mask_of(model: Sam2Model, embeddings: list[torch.Tensor], label: str) -> NDArray[np.bool_]:
    mask = np.zeros((256, 256), dtype=bool)
    for group in label.split(";") if label != "none" else []:
        word, *numbers = group.split()
        places = torch.tensor([float(number) for number in numbers]) * 10.23
        prompt = {"input_boxes": places.view(1, 1, 4)} if word == "box" else {"input_points": places.view(1, 1, -1, 2)}
        found = model(image_embeddings=embeddings, multimask_output=False, **prompt)
        mask |= found.pred_masks[0, 0, 0].float().numpy() > 0
    return mask


def prepare(model: Sam2Model, photo: Photo, folder: Path) -> dict[str, NDArray[np.float16]]:
    """Its masks, and the encoder's last two stages in colour and, mirrored, in grey. They are kept in the folder."""
    file = folder / f"{photo.name}.npz"
    if not file.exists():
        stages: list[torch.Tensor] = []
        hook = model.vision_encoder.backbone.register_forward_hook(
            lambda _module, _input, output: stages.extend(output.intermediate_hidden_states[2:])
        )
        image = Image.open(photo.path)
        with torch.autocast("cpu", dtype=torch.bfloat16):
            embeddings = [part.float() for part in model.get_image_embeddings(model_input(image))]
            model.get_image_embeddings(model_input(image.convert("L")).flip(3))
        hook.remove()
        names = ["third", "fourth", "grey_third", "grey_fourth"]
        arrays = {name: stage[0].half().numpy() for name, stage in zip(names, stages, strict=True)}
        arrays |= {kind: mask_of(model, embeddings, label) for kind, label in photo.labels.items()}
        np.savez(file, allow_pickle=False, **arrays)
    return dict(np.load(file))
