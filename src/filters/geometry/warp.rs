//! The resampling that straightening, perspective and the lens correction share.
//!
//! A warp whose input is another warp's result does not read that. It follows each pixel back through both, and
//! resamples the earlier one's input. Nothing then reads the earlier pass, so it does not run.

use crate::io::matrix::{self, Matrix64};
use crate::plan::{Bend, Encoding, Graph, Image, Kernel, Leg, Link, Pass, Point, Reach, Rect, Route, Table};
use crate::plan::{code, scaling};

/// The cubic's two pixels, and one for rounding.
const MARGIN: i32 = 3;
/// A curved side is followed at points this many pixels apart. Between two, it bows by less than `BOW` pixels.
const OUTLINE_GAP: usize = 8;
const BOW: i32 = 2;
const GREEN: usize = 1;

/// What resampling a pixel costs, and what it costs when each colour is read at a place of its own.
const COST: f32 = 5.0;
const COST_BY_COLOR: f32 = 13.0;

pub fn warp(graph: &mut Graph, image: Image, leg: Leg) -> Image {
    let image = graph.convert(image, Encoding::Linear);
    let mut route = graph.route(image).cloned().unwrap_or(Route { start: image, legs: Vec::new() });
    route.legs.push(leg);
    let pass = match leg.layout.link {
        _ if route.legs.len() > 1 => along_route(graph, &route, leg),
        Link::Project(matrix) => project(graph, image, leg, matrix),
        Link::Bend(bend) => lens(graph, image, leg, bend),
    };
    let full = leg.layout.size;
    let by_color = route.legs.iter().any(has_fringes);
    let pass = pass.size(full.at_level(graph.level)).cost(if by_color { COST_BY_COLOR } else { COST });
    let result = graph.derive(Image { full, ..image }, pass);
    graph.set_route(result, route);
    result
}

fn has_fringes(leg: &Leg) -> bool {
    leg.color_zooms != Leg::NO_COLOR_ZOOMS
}

/// One of the file's three kernels, which the constant `variant` switches on.
fn kernel(graph: &Graph, image: Image, variant: &'static str) -> Kernel {
    Kernel::new(code!("geometry/warp"), "warp", graph.shapes.square())
        .including(code!("shared/places"))
        .define("OPAQUE", image.opaque)
        .define(variant, 1)
}

fn project(graph: &Graph, image: Image, leg: Leg, at_full_size: Matrix64) -> Pass {
    let full = leg.layout.size;
    let to_full = scaling(full.at_level(graph.level).scale_to(full), [0.0; 2]);
    let to_level = scaling(image.full.scale_to(graph.size(image)), [0.0; 2]);
    let back = matrix::multiply(to_level, matrix::multiply(at_full_size, to_full));
    // Straight sides stay straight, so the corners are enough.
    let reach = Reach::mapped(move |out| {
        let corners = out.vertices().map(|corner| Link::Project(back).back(corner));
        Rect::around(corners, MARGIN).unwrap_or(out)
    });
    Pass::kernel(leg.name, kernel(graph, image, "PROJECT")).reading(image, reach).matrix(matrix::narrow(back))
}

fn lens(graph: &Graph, image: Image, leg: Leg, bend: Bend) -> Pass {
    let size = leg.layout.size.at_level(graph.level);
    let [centre_x, centre_y] = size.sides().map(|side| side / 2.0);
    let [curvature_x, curvature_y] = size.scale_to(leg.layout.size).map(|scale| bend.curvature() * scale * scale);
    let zooms = leg.color_zooms.map(|zoom| zoom * bend.zoom);
    let reach = Reach::mapped(move |out| {
        let read = outline(out).flat_map(|[x, y]| {
            let [u, v] = [x - centre_x, y - centre_y];
            let scale = 1.0 + curvature_x * u * u + curvature_y * v * v;
            zooms.map(|zoom| [centre_x + u * scale * zoom, centre_y + v * scale * zoom])
        });
        Rect::around(read, MARGIN + BOW).unwrap_or(out)
    });
    Pass::kernel(leg.name, kernel(graph, image, "LENS"))
        .reading(image, reach)
        .arg([centre_x, centre_y, curvature_x, curvature_y])
        .arg([zooms[0], zooms[1], zooms[2], 0.0])
}

/// The one pass for all legs of a route, which ends in `last`. The legs work at full resolution, also in a draft.
fn along_route(graph: &Graph, route: &Route, last: Leg) -> Pass {
    let full = last.layout.size;
    let to_full = full.at_level(graph.level).scale_to(full);
    let to_level = route.start.full.scale_to(graph.size(route.start));
    let by_color = route.legs.iter().any(has_fringes);

    let legs = route.legs.clone();
    let reach = Reach::mapped(move |out| {
        let follow = |[x, y]: Point, color: usize| {
            let mut point = [x * to_full[0], y * to_full[1]];
            for leg in legs.iter().rev() {
                point = leg.back(point, color);
            }
            [point[0] * to_level[0], point[1] * to_level[1]]
        };
        let colors: &[usize] = if by_color { &[0, 1, 2] } else { &[GREEN] };
        let read = outline(out).flat_map(|point| colors.iter().map(move |&color| follow(point, color)));
        Rect::around(read, MARGIN + BOW).unwrap_or(out)
    });

    let table: Vec<f32> = route.legs.iter().rev().flat_map(table_row).collect();
    let mut pass = Pass::kernel(last.name, kernel(graph, route.start, "ROUTE"))
        .reading(route.start, reach)
        .arg(Table::new(table))
        .arg(route.legs.len() as i32)
        .arg([to_full[0], to_full[1], to_level[0], to_level[1]])
        .arg(by_color);
    for leg in &route.legs[..route.legs.len() - 1] {
        pass = pass.replacing(leg.step, leg.name);
    }
    pass
}

/// A leg as the kernel reads it.
fn table_row(leg: &Leg) -> [f32; 12] {
    let [width, height] = leg.input.sides();
    let row = match leg.layout.link {
        Link::Project([[a, b, c], [d, e, f], [g, h, i]]) => [0.0, width, height, a, b, c, d, e, f, g, h, i],
        Link::Bend(bend) => {
            let [x, y] = bend.centre;
            let [red, green, blue] = leg.color_zooms.map(|zoom| zoom * bend.zoom);
            [1.0, width, height, x, y, bend.curvature(), red, green, blue, 0.0, 0.0, 0.0]
        }
    };
    row.map(|value| value as f32)
}

/// Points along the four sides, with the corners.
fn outline(rect: Rect) -> impl Iterator<Item = Point> {
    let along = |start: i32, end: i32| (start..end).step_by(OUTLINE_GAP).chain([end]);
    let top_and_bottom = along(rect.x0, rect.x1).flat_map(move |x| [[x, rect.y0], [x, rect.y1]]);
    let left_and_right = along(rect.y0, rect.y1).flat_map(move |y| [[rect.x0, y], [rect.x1, y]]);
    top_and_bottom.chain(left_and_right).map(|point| point.map(f64::from))
}
