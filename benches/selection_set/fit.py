"""Fits assets/selection-cues.txt: two logistic regressions that read sky and subject from the encoder's features.

Usage: fit.py FOLDER [MODEL_FOLDER]. The photos and their features are kept in FOLDER.
"""

import sys
from pathlib import Path

import torch
from labelled import KINDS, load_model, photos, prepare
from torch.nn import functional

OUTPUT = Path(__file__).parents[2] / "assets" / "selection-cues.txt"
RIDGE = 0.03
# A cell's height and its distance from the middle are held back less than the features.
PLACE_SCALE = 5


def descriptions(third: torch.Tensor, fourth: torch.Tensor) -> torch.Tensor:
    """A row for each of 32 x 32 cells, as src/analysis/selection/cues.rs makes it."""
    third = third.float().view(32, 2, 32, 2, -1).mean((1, 3))
    steps = torch.linspace(-1, 1, 32)
    places = torch.stack(torch.meshgrid(steps, steps.abs(), indexing="ij"), 2)
    return torch.cat([functional.layer_norm(stage, stage.shape[2:]) for stage in [third, fourth.float()]] + [places], 2)


def fit(rows: torch.Tensor, wanted: torch.Tensor, counts: torch.Tensor) -> list[float]:
    """The weights, and then the bias."""
    mean, deviation = rows.mean(0), rows.std(0)
    deviation[-2:] /= PLACE_SCALE
    rows = (rows - mean) / deviation
    weights = torch.zeros(rows.shape[1] + 1, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = functional.binary_cross_entropy_with_logits(rows @ weights[:-1] + weights[-1], wanted, counts)
        value = value + RIDGE * weights[:-1].square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    scaled = weights.detach()[:-1] / deviation
    return [*scaled.tolist(), float(weights.detach()[-1] - scaled @ mean)]


def main() -> None:
    folder = Path(sys.argv[1])
    model = load_model(Path(sys.argv[2]) if len(sys.argv) > 2 else None)
    prepared = [prepare(model, photo, folder) for photo in photos(folder) if not photo.is_held_out]
    lines = []
    for kind in KINDS:
        rows, wanted, counts = [], [], []
        for arrays in prepared:
            if kind in arrays:
                cover = torch.tensor(arrays[kind]).float().view(32, 8, 32, 8).mean((1, 3))
                for prefix, covered in [("", cover), ("grey_", cover.flip(1))]:
                    cells = descriptions(*(torch.tensor(arrays[prefix + stage]) for stage in ["third", "fourth"]))
                    rows.append(cells.flatten(0, 1))
                    wanted.append(covered.flatten())
                    # A small subject must count, or only large ones would be learnt.
                    counts.append(1 + covered.flatten() * (0.15 / cover.mean().clamp(min=0.005) - 1).clamp(min=0))
        lines.append(" ".join(f"{weight:.4g}" for weight in fit(*map(torch.cat, [rows, wanted, counts]))))
    OUTPUT.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
