//! Strokes are painted in layers, so that the one in hand costs the same after any number of others.

use super::{MaskInputs, MaskKind, steepness};
use crate::filters::gaussian::Gaussian;
use crate::filters::{Kind, NumberRow, Param, RowsKind, Values};
use crate::plan::{Encoding, Graph, Kernel, Map, Node, Pass, PixelFormat, Reach, Rect, Shape, Table, code};

/// Strokes in a finished layer.
const LAYER: usize = 32;
/// A stroke's fourth number is the sum of those of these that hold.
pub const ERASES: u8 = 1;
pub const KEEPS_TO_EDGES: u8 = 2;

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

fn keeps_to_edges(stroke: &NumberRow) -> bool {
    stroke[3] as u8 & KEEPS_TO_EDGES != 0
}

fn build(graph: &mut Graph, values: &Values, inputs: &MaskInputs<'_>) -> Result<Node, String> {
    let strokes = values.rows("strokes");
    let (earlier, last) = strokes.split_at(strokes.len().saturating_sub(1));
    let of_one_kind = |strokes| <[NumberRow]>::chunk_by(strokes, |a, b| keeps_to_edges(a) == keeps_to_edges(b));
    let layers: Vec<&[NumberRow]> = earlier.chunks(LAYER).flat_map(of_one_kind).collect();
    let mut under = None;
    for (index, strokes) in layers.iter().enumerate() {
        let pass = layer(graph, under, strokes, inputs).conversion();
        // Only the top two are ever painted on again.
        under = Some(graph.add(if index + 2 < layers.len() { pass.scratch() } else { pass }));
    }
    let pass = layer(graph, under, last, inputs);
    Ok(graph.add(pass))
}

fn layer(graph: &mut Graph, under: Option<Node>, strokes: &[NumberRow], inputs: &MaskInputs<'_>) -> Pass {
    let places = graph.places(inputs.map);
    let has_edges = strokes.first().is_some_and(keeps_to_edges);
    let shape =
        if graph.shapes.cpu { Shape::new([1, 1], [32, 8]) } else { Shape::each(graph.shapes.group([32, 4]), [1, 8]) };
    let kernel = Kernel::new(code!("mask/brush"), "mask_brush", shape).including(code!("shared/light"));
    let pass = Pass::kernel("brush", kernel.define("EDGES", has_edges))
        .input(places)
        .input(under.unwrap_or(places))
        .format(PixelFormat::floats(1))
        .arg(under.is_none())
        .arg(table(strokes, inputs.map))
        .arg(strokes.len() as i32)
        .cost(0.6 + 0.05 * strokes.len() as f32)
        .uneven(16.0);
    if has_edges { with_colors(graph, pass, strokes, inputs) } else { pass }
}

/// Gives the pass the photo's colours, and the pixel under each point of each stroke.
fn with_colors(graph: &mut Graph, pass: Pass, strokes: &[NumberRow], inputs: &MaskInputs<'_>) -> Pass {
    let map = inputs.map;
    let colors = graph.settled(|graph| {
        let photo = graph.convert(inputs.original, Encoding::Encoded);
        // So that noise does not speckle the mask.
        Gaussian::new(graph, 1.0, 2.0).map_or(photo.node, |gaussian| gaussian.apply(graph, photo, photo.opaque))
    });
    let size = graph.size(colors);
    let pixel = |place: [f64; 2]| {
        let point = map.point(place);
        [0, 1].map(|axis| (point[axis] * map.size.scale_to(size)[axis]).clamp(0.0, size.sides()[axis] - 1.0).floor())
    };
    let mut centres = Vec::new();
    // For each stroke, the pixels that it may change and those under its points.
    let mut areas = Vec::new();
    for stroke in strokes {
        let places = places_of(stroke);
        let widest = places.iter().map(|&place| map.pixels_per_unit(place)).fold(0.0, f64::max);
        let radius = graph.scaled(2.0 * stroke[0] * widest).min(1e6) as i32 + 2;
        let pixels: Vec<[f64; 2]> = places.into_iter().map(pixel).collect();
        areas.extend(Rect::around(pixels.clone(), radius).zip(Rect::around(pixels.clone(), 0)));
        centres.extend(pixels.as_flattened().iter().map(|&at| at as f32));
    }
    let under_points = Reach::mapped(move |tile| {
        let touching = areas.iter().filter(|(changed, _)| changed.intersection(tile).is_some());
        touching.map(|&(_, read)| read).reduce(Rect::union).unwrap_or(tile)
    });
    pass.input(colors).reading(colors, under_points).arg(Table::new(centres)).cost(3.0)
}

/// At least two: a dab is a segment without length.
fn places_of(stroke: &[f64]) -> Vec<[f64; 2]> {
    let places = stroke[4..].as_chunks().0;
    places.repeat(if places.len() == 1 { 2 } else { 1 })
}

/// The strokes as the kernel reads them.
fn table(strokes: &[NumberRow], map: &Map) -> Table {
    let [width, height] = map.extent();
    let mut table = Vec::new();
    for stroke in strokes {
        let [radius, feather, flow, mode] = [0, 1, 2, 3].map(|index| stroke[index]);
        let points: Vec<[f64; 2]> = places_of(stroke).into_iter().map(|[x, y]| [x * width, y * height]).collect();
        // Even a hard edge is a pixel wide.
        let edge = steepness((radius * feather).max(map.unit().recip()));
        let brush = [radius, edge, flow, f64::from(mode as u8 & ERASES == 0), points.len() as f64];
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
