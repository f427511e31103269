//! Masks that fade along a line, or outwards from a centre.

use super::{MaskInputs, MaskKind, pass, steepness};
use crate::filters::{Number, Param, Values};
use crate::plan::{Graph, Map, Node};

const fn place(default: f64) -> Number {
    Number::new(default, -100.0, 100.0).slider(0.0, 1.0)
}

const RADIUS: Number = Number::new(0.2, 0.0, 100.0).slider(0.0, 1.0);

pub static LINEAR: MaskKind = MaskKind {
    name: "linear",
    title: "Linear gradient",
    help: "Fades from full at one line to nothing at another.",
    params: &[
        Param::number("x0", "Start x", place(0.5), "A place where it is still full.").hidden(),
        Param::number("y0", "Start y", place(0.2), "The same place.").hidden(),
        Param::number("x1", "End x", place(0.5), "The nearest place where it has gone.").hidden(),
        Param::number("y1", "End y", place(0.55), "The same place.").hidden(),
    ],
    build: linear,
};

pub static RADIAL: MaskKind = MaskKind {
    name: "radial",
    title: "Radial gradient",
    help: "An ellipse that fades out towards its rim.",
    params: &[
        Param::number("x", "Centre x", place(0.5), "Its centre.").hidden(),
        Param::number("y", "Centre y", place(0.5), "Its centre.").hidden(),
        Param::number("width", "Width", RADIUS, "Its radius along its first axis.").hidden(),
        Param::number("height", "Height", RADIUS, "Its radius along the other.").hidden(),
        Param::number(
            "angle",
            "Angle",
            Number::new(0.0, -180.0, 180.0).unit("°"),
            "The first axis, clockwise from level.",
        )
        .hidden(),
        Param::number(
            "feather",
            "Feather",
            Number::new(60.0, 0.0, 100.0),
            "The share of the radius over which it fades.",
        ),
    ],
    build: radial,
};

fn in_units(values: &Values, map: &Map, names: [&str; 2]) -> [f64; 2] {
    [0, 1].map(|axis| values.number(names[axis]) * map.extent()[axis])
}

fn linear(graph: &mut Graph, values: &Values, inputs: &MaskInputs<'_>) -> Result<Node, String> {
    let map = inputs.map;
    let start = in_units(values, map, ["x0", "y0"]);
    let end = in_units(values, map, ["x1", "y1"]);
    // The weight is a plane that is 0 at the end and 1 at the start.
    let [dx, dy] = [start[0] - end[0], start[1] - end[1]];
    let [x, y] = [dx, dy].map(|along| along * steepness(dx.hypot(dy)).powi(2));
    let places = graph.places(map);
    Ok(graph.add(pass("linear", "mask_linear").input(places).arg([x, y, -x * end[0] - y * end[1], 0.0])))
}

fn radial(graph: &mut Graph, values: &Values, inputs: &MaskInputs<'_>) -> Result<Node, String> {
    let map = inputs.map;
    let [x, y] = in_units(values, map, ["x", "y"]);
    let (sine, cosine) = values.number("angle").to_radians().sin_cos();
    let [across, down] = ["width", "height"].map(|name| steepness(values.number(name)));
    let centre = [x, y, 0.0, 0.0];
    let axes = [cosine * across, sine * across, -sine * down, cosine * down];
    let places = graph.places(map);
    Ok(graph
        .add(pass("radial", "mask_radial").input(places).arg(centre).arg(axes).arg(steepness(values.share("feather")))))
}
