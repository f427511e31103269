//! A mask with four straight sides, as for a number plate or a sign.

use super::{MaskInputs, MaskKind, pass, steepness};
use crate::filters::{Kind, Number, NumbersShape, Param, RowsKind, Values};
use crate::plan::{Graph, Node};

const DEFAULT: &str = "0.35 0.4;0.65 0.4;0.65 0.6;0.35 0.6";
static CORNERS: NumbersShape = NumbersShape { row_counts: &[4], columns: 2, example: DEFAULT };
/// The feather at 100, as a share of the photo's longer side.
const WIDEST: f64 = 0.1;

pub static BOX: MaskKind = MaskKind {
    name: "box",
    title: "Box",
    help: "Four straight sides. Each corner can be moved.",
    params: &[
        Param::new(
            "corners",
            "Corners",
            Kind::Rows { kind: RowsKind::Numbers(&CORNERS), default: DEFAULT },
            "The x and y of each, in order round the box.",
        )
        .hidden(),
        Param::number("feather", "Feather", Number::AMOUNT, "How far it fades out beyond its sides."),
    ],
    build,
};

fn build(graph: &mut Graph, values: &Values, inputs: &MaskInputs<'_>) -> Result<Node, String> {
    let map = inputs.map;
    let [width, height] = map.extent();
    let corners: Vec<[f64; 2]> = values.rows("corners").iter().map(|at| [at[0] * width, at[1] * height]).collect();
    let sides = [0, 1, 2, 3].map(|index| [corners[index], corners[(index + 1) % 4]]);
    // The corners may go round either way.
    let turn = sides.iter().map(|[a, b]| a[0] * b[1] - a[1] * b[0]).sum::<f64>().signum();
    // Even a hard edge is a pixel wide. It lies outside the box, so that all within is fully covered.
    let edge = steepness((WIDEST * values.share("feather")).max(0.5 / map.unit()));
    let places = graph.places(map);
    let mut pass = pass("box", "mask_box").input(places);
    for [from, to] in sides {
        let length = (to[0] - from[0]).hypot(to[1] - from[1]);
        let [x, y] = [from[1] - to[1], to[0] - from[0]].map(|part| turn * part * edge * steepness(length));
        let at_side = if length > 0.0 { 1.0 } else { 0.0 };
        pass = pass.arg([x, y, at_side - x * from[0] - y * from[1], 0.0]);
    }
    Ok(graph.add(pass))
}
