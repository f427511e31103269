"""The steps and recipes that the benchmarks time. A step is written as on the command line."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLUR_AND_UNSHARP = ["blur:sigma=8", "unsharp:sigma=2"]
BATCH_EDIT = ["exposure:ev=0.5", "unsharp:sigma=2,gain=0.5"]
TEN_STEPS = [
    "exposure:ev=0.3",
    "blur:sigma=1",
    "local-contrast",
    "unsharp:sigma=2",
    "shuffle:order=bgra",
    "value-invert",
    "blur:sigma=8",
    "unsharp:sigma=4",
    "value-invert",
    "exposure:ev=-0.2",
]

# What a photographer would do to most photos.
THE_EDIT = [
    "white-balance:temperature=5500",
    "denoise:luma=0.3,chroma=0.5",
    "tone:shadows=40,highlights=-40,contrast=20",
    "clarity:amount=30",
    "dehaze:amount=20",
    "curves:master=0 0;0.3 0.25;0.7 0.75;1 1",
    "mixer:blue-chroma=30,orange-lightness=20",
    "saturation:vibrance=30",
    "sharpen:amount=50",
]

# By sigma, with the radius that NPP is given.
BLURS = {sigma: f"blur:sigma={sigma},radius={3 * sigma}" for sigma in (2, 8, 32)}
POINT_STEPS = ["exposure:ev=0.3", "shuffle:order=gbra", "value-invert"]
CORE_STACKS = {
    **{step: [step] for step in POINT_STEPS},
    "pad": ["pad:left=16,top=16,mode=mirror"],
    "canny": ["canny"],
    **{f"local-contrast, radius {radius}": [f"local-contrast:radius={radius}"] for radius in (1, 10, 100)},
    "ten point operations": (POINT_STEPS * 4)[:10],
    "ten, changing encoding at each": ["exposure:ev=0.3", "value-invert"] * 5,
}
# Release 0.1.0 lacks these, so they are left out where two builds are compared.
NEWER_STEPS = ["texture:amount=50", "exposure:ev=1,roll-off=100"]
FINISHING_STEPS = [
    "denoise:luma=0.5,chroma=0.5",
    "white-balance:temperature=5000",
    "tone:shadows=50,highlights=-50,contrast=20",
    "clarity:amount=50",
    "dehaze:amount=50",
    "curves:master=0 0;0.3 0.25;1 1",
    "saturation:vibrance=30",
    "mixer:blue-chroma=30",
    "grading:shadows-amount=30",
    "sharpen:amount=50",
    "grain:amount=30",
    "heal:spots=0.3 0.3 0.01 0.33 0.3 1;0.6 0.7 0.02 0.5 0.7 1",
    "crop:left=100,top=100",
    "orient:turn=90",
    "straighten:angle=3",
    "lens:distortion=30,red=20,blue=-20",
    "resize:width=2000",
]


@dataclass(frozen=True)
class Drag:
    """Something that the hand does, and the options that make `darkslide bench` do it."""

    name: str
    options: list[str]


def flags(steps: list[str]) -> list[str]:
    words = []
    for step in steps:
        words += ["-f", step]
    return words


def ten_step_drag() -> Drag:
    return Drag("drag the first of ten steps", ["--drag", "1.ev", "--frames", "100", *flags(TEN_STEPS)])


def whole_edit_drags(folder: Path) -> list[Drag]:
    """Writes their recipes in the folder."""

    def drag(action: str, slider: str, strokes: int) -> Drag:
        recipe = folder / f"{strokes}-strokes.json"
        recipe.write_text(json.dumps(whole_edit(strokes)))
        options = ["--recipe", str(recipe), "--drag", slider, "--frames", "60"]
        return Drag(f"{action} in a whole edit with {strokes} strokes", options)

    return [
        drag("drag white balance", "1.temperature", strokes=5),
        drag("paint", "8.brush", strokes=5),
        drag("paint", "8.brush", strokes=500),
    ]


def whole_edit(strokes: int) -> dict[str, Any]:
    """In format 1, which every release reads."""
    gradient = [{"kind": "linear"}, {"kind": "luminance", "combine": "intersect"}]
    brush = [{"kind": "brush", "params": {"strokes": random_strokes(strokes)}}]
    steps = [
        {"filter": "white-balance", "params": {"temperature": 5500}},
        {"filter": "tone", "params": {"contrast": 20, "highlights": -50, "shadows": 50, "whites": 10, "blacks": -10}},
        {"filter": "curves", "params": {"master": [[0, 0], [0.3, 0.25], [0.7, 0.75], [1, 1]]}},
        {"filter": "mixer", "params": {"blue-chroma": 30, "orange-lightness": 20}},
        {"filter": "denoise", "params": {"luma": 0.3, "chroma": 0.5}},
        {"filter": "unsharp", "params": {}},
        {"filter": "exposure", "params": {"ev": -0.7}, "mask": {"parts": gradient}},
        {"filter": "saturation", "params": {"saturation": 40}, "mask": {"parts": brush}},
    ]
    return {"version": 1, "steps": steps}


def random_strokes(count: int) -> list[list[float]]:
    """Each is 8% of the photo wide and about 30% long, and every fifth erases."""
    radius = 0.04
    feather = 0.6
    flow = 0.3
    random = np.random.default_rng(1)
    strokes = []
    for index in range(count):
        start = random.random(2)
        direction = random.normal(0, 0.004, 2)
        points = start + np.cumsum(random.normal(direction, 0.003, (50, 2)), axis=0)
        erases = float(index % 5 == 4)
        strokes.append([radius, feather, flow, erases, *points.ravel().round(5)])
    return strokes


def random_matrix(side: int) -> NDArray[np.float64]:
    return np.random.default_rng(side).uniform(-1, 3, (side, side)).round(2) / 256


def convolve_step(side: int) -> str:
    rows = [" ".join(map(str, weights)) for weights in random_matrix(side)]
    return f"convolve:matrix={';'.join(rows)}"


# The filters of docs/operations.md, by the name of their row.
OPERATIONS = {
    "motion-blur, level": "motion-blur:sigma=10,angle=0,space=encoded",
    "motion-blur, 30 degrees": "motion-blur:sigma=10,angle=30,space=encoded",
    "rotational-blur, smooth": "rotational-blur:sampling=smooth,space=encoded",
    "rotational-blur, sparse": "rotational-blur:sampling=sparse,space=encoded",
    **{f"median, radius {radius}": f"median:radius={radius}" for radius in (1, 2, 3, 5, 8, 24)},
    "bilateral, radius 4": "bilateral:sigma=3,radius=4",
    "bilateral, radius 12": "bilateral:sigma=8,radius=12",
    "despeckle": "despeckle",
    "wavelet-denoise": "wavelet-denoise",
    **{f"convolve, {side} x {side}": convolve_step(side) for side in (3, 5, 9, 15)},
    "equalize": "equalize",
    "contrast-stretch": "contrast-stretch",
    "sigmoid-contrast": "sigmoid-contrast",
    "modulate": "modulate:brightness=110,saturation=90,hue=20",
    "function, polynomial": "function",
    "function, sinusoid": "function:shape=sinusoid",
    "noise, gaussian": "noise",
    "noise, poisson": "noise:kind=poisson",
}
