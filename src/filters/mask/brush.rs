//! Strokes are painted in layers, so that the one in hand costs the same after any number of others.

use super::{MaskKind, steepness};
use crate::filters::{Kind, NumberRow, Param, RowsKind, Values};
use crate::plan::{Graph, Image, Kernel, Map, Node, Pass, PixelFormat, Shape, Table, code};

/// Strokes in a finished layer.
const LAYER: usize = 32;

pub static BRUSH: MaskKind = MaskKind {
    name: "brush",
    title: "Brush",
    help: "Painted and erased by hand.",
    params: &[Param::new(
        "strokes",
        "Strokes",
        Kind::Rows { kind: RowsKind::Strokes, default: "" },
        "In the order of painting.",
    )],
    build,
};

fn build(graph: &mut Graph, _: Image, values: &Values, map: &Map) -> Node {
    let strokes = values.rows("strokes");
    let places = graph.places(map);
    let (earlier, last) = strokes.split_at(strokes.len().saturating_sub(1));
    let shape =
        if graph.shapes.cpu { Shape::new([1, 1], [32, 8]) } else { Shape::each(graph.shapes.group([32, 4]), [1, 8]) };
    let layer = |under: Option<Node>, strokes: &[NumberRow]| {
        let kernel = Kernel::new(code!("mask/brush"), "mask_brush", shape).including(code!("shared/light"));
        let pass =
            Pass::kernel("brush", kernel).input(places).input(under.unwrap_or(places)).format(PixelFormat::floats(1));
        pass.arg(under.is_none())
            .arg(table(strokes, map))
            .arg(strokes.len() as i32)
            .cost(0.6 + 0.05 * strokes.len() as f32)
            .uneven(16.0)
    };
    let mut under = None;
    for (index, strokes) in earlier.chunks(LAYER).enumerate() {
        let pass = layer(under, strokes).conversion();
        // Only the top two are ever painted on again.
        under = Some(graph.add(if (index + 2) * LAYER < earlier.len() { pass.scratch() } else { pass }));
    }
    graph.add(layer(under, last))
}

/// The strokes as the kernel reads them.
fn table(strokes: &[NumberRow], map: &Map) -> Table {
    let [width, height] = map.extent();
    let mut table = Vec::new();
    for stroke in strokes {
        let [radius, feather, flow, erase] = [0, 1, 2, 3].map(|index| stroke[index]);
        let mut points: Vec<[f64; 2]> = stroke[4..].chunks(2).map(|at| [at[0] * width, at[1] * height]).collect();
        // A dab is a segment without length.
        if let [dab] = points[..] {
            points.push(dab);
        }
        // Even a hard edge is a pixel wide.
        let edge = steepness((radius * feather).max(map.unit().recip()));
        let brush = [radius, edge, flow, 1.0 - erase, points.len() as f64];
        for numbers in [&bounds(&points)[..], &brush, points.as_flattened()] {
            table.extend(numbers.iter().map(|&number| number as f32));
        }
    }
    // A buffer cannot be empty.
    table.push(0.0);
    Table::new(table)
}

/// Left, top, right and bottom.
fn bounds(points: &[[f64; 2]]) -> [f64; 4] {
    let none = [f64::MAX, f64::MAX, f64::MIN, f64::MIN];
    points
        .iter()
        .fold(none, |[left, top, right, bottom], &[x, y]| [left.min(x), top.min(y), right.max(x), bottom.max(y)])
}
