//! The resampling that straightening, perspective and the lens corrections share.
//!
//! A warp whose input is another warp's result does not read that. It follows each pixel back through both, and
//! resamples the earlier one's input. Nothing then reads the earlier pass, so it does not run.

use crate::io::matrix::{self, Matrix64};
use crate::plan::{
    Bend, Brightening, Encoding, FringeSource, Graph, Image, Kernel, Layout, Leg, Link, Optics, Pass, Point,
};
use crate::plan::{RADIAL_TERMS, Reach, Rect, Route, Table, code, scaling};

/// The cubic's two pixels, and one for rounding.
const MARGIN: i32 = 3;
/// A curved side is followed at points this many pixels apart. Between two, it bows by less than `BOW` pixels.
const OUTLINE_GAP: usize = 8;
const BOW: i32 = 2;
const GREEN: usize = 1;

/// What resampling a pixel costs, and what it costs when each colour is read at a place of its own.
const COST: f32 = 4.0;
const COST_BY_COLOR: f32 = 9.0;

/// The kernel's table: the rows of each leg, and its kinds.
const LEG_ROWS: usize = 12;
const PROJECTS: f64 = 0.0;
const BENDS: f64 = 1.0;
const BRIGHTENS: f64 = 2.0;
/// How the kernel moves a sensor's red and blue.
const MOVES_SMOOTH_PART: i32 = 2;

pub fn warp(graph: &mut Graph, image: Image, leg: Leg) -> Image {
    let image = graph.convert(image, Encoding::Linear);
    let mut route = graph.route(image).cloned().unwrap_or(Route { start: image, legs: Vec::new() });
    route.legs.push(leg);
    correct_fringes_once(&mut route.legs);
    let pass = match (leg.layout.link, leg.optics) {
        (Link::Project(matrix), Optics::None) if route.legs.len() == 1 => project(graph, image, leg, matrix),
        _ => along_route(graph, &route, leg),
    };
    let full = leg.layout.size;
    let by_color = route.legs.iter().any(|leg| leg.color_bends().is_some());
    let pass = pass.size(full.at_level(graph.level)).cost(if by_color { COST_BY_COLOR } else { COST });
    let result = graph.derive(Image { full, ..image }, pass);
    graph.set_route(result, route);
    result
}

/// Brightens the image within the resampling of the warps beside it, so that it does not part them.
pub fn brightened(graph: &mut Graph, name: &'static str, image: Image, brightening: Brightening) -> Image {
    let unmoved = Layout { size: image.full, link: Link::Project(matrix::IDENTITY) };
    let leg = Leg { optics: Optics::Brighten(brightening), ..Leg::new(graph, name, image, unmoved) };
    warp(graph, image, leg)
}

/// Fringes that were measured in the photo are all that it has, so a profile's must not be added to them.
fn correct_fringes_once(legs: &mut [Leg]) {
    let is_from = |leg: &Leg, source| leg.color_bends().is_some_and(|bends| bends.source == source);
    if legs.iter().any(|leg| is_from(leg, FringeSource::Pixels)) {
        for leg in legs.iter_mut().filter(|leg| is_from(leg, FringeSource::Profile)) {
            leg.optics = Optics::None;
        }
    }
}

/// One of the file's two kernels, which the constant `variant` switches on.
fn kernel(graph: &Graph, image: Image, variant: &'static str) -> Kernel {
    Kernel::new(code!("geometry/warp"), "warp", graph.shapes.square())
        .including(code!("shared/places"))
        .including(code!("shared/light"))
        .including(code!("shared/color"))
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

/// The one pass for all legs of a route, which ends in `last`. The legs work at full resolution, also in a draft.
fn along_route(graph: &Graph, route: &Route, last: Leg) -> Pass {
    let full = last.layout.size;
    let to_full = full.at_level(graph.level).scale_to(full);
    let to_level = route.start.full.scale_to(graph.size(route.start));
    let brightens = route.legs.iter().any(|leg| matches!(leg.optics, Optics::Brighten(_)));
    let color_bends = || route.legs.iter().filter_map(Leg::color_bends);
    let by_color = color_bends().next().is_some();
    let of_sensor = color_bends().map(|bends| bends.to_working).find(|&matrix| matrix != matrix::IDENTITY);
    let to_working = of_sensor.unwrap_or(matrix::IDENTITY);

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

    // A lone leg's input is the image itself, whose edge the cubic repeats.
    let is_bounded = route.legs.len() > 1;
    let rows = route.legs.iter().rev().flat_map(|leg| table_rows(leg, is_bounded));
    let table: Vec<f32> = rows.flatten().map(|value| value as f32).collect();
    let mut pass = Pass::kernel(last.name, kernel(graph, route.start, "ROUTE"))
        .reading(route.start, reach)
        .arg(Table::new(table))
        .arg(route.legs.len() as i32)
        .arg([to_full[0], to_full[1], to_level[0], to_level[1]])
        .arg(brightens)
        .arg(if of_sensor.is_some() { MOVES_SMOOTH_PART } else { by_color.into() })
        .matrix(matrix::narrow(matrix::invert(to_working)))
        .matrix(matrix::narrow(to_working));
    // One step may have several legs.
    for [leg, next] in route.legs.array_windows() {
        if (leg.step, leg.name) != (next.step, next.name) {
            pass = pass.replacing(leg.step, leg.name);
        }
    }
    pass
}

/// A leg as the kernel reads it.
fn table_rows(leg: &Leg, is_bounded: bool) -> Vec<[f64; 4]> {
    let (kind, own_rows) = match (leg.optics, leg.layout.link) {
        (Optics::Brighten(brightening), _) => (BRIGHTENS, brightening_rows(brightening)),
        (_, Link::Project(matrix)) => (PROJECTS, matrix.map(|[a, b, c]| [a, b, c, 0.0]).to_vec()),
        (Optics::Fringes(bends), Link::Bend(green)) => (BENDS, bend_rows([bends.red, green, bends.blue])),
        (Optics::None, Link::Bend(bend)) => (BENDS, bend_rows([bend; 3])),
    };
    let [width, height] = leg.input.sides();
    let inset = if is_bounded { 0.5 } else { -f64::from(MARGIN) };
    let mut rows = vec![[kind, inset, width - inset, height - inset]];
    rows.extend(own_rows);
    rows.resize(LEG_ROWS, [0.0; 4]);
    rows
}

fn bend_rows(bends: [Bend; 3]) -> Vec<[f64; 4]> {
    let lanes = |of: &dyn Fn(&Bend) -> f64| [of(&bends[0]), of(&bends[1]), of(&bends[2]), 0.0];
    let mut rows = vec![bends[GREEN].frame(), lanes(&|bend| bend.limit)];
    rows.extend((0..RADIAL_TERMS).map(|power| lanes(&|bend| bend.radial[power])));
    rows.extend([0, 1].map(|term| lanes(&|bend| bend.tangential[term] / bend.unit)));
    rows
}

fn brightening_rows(Brightening { centre: [x, y], unit, terms, power, stops }: Brightening) -> Vec<[f64; 4]> {
    let [a, b, c, d, e] = terms;
    vec![[x, y, unit.powi(-2), 0.0], [a, b, c, d], [e, power, stops, 0.0]]
}

/// Points along the four sides, with the corners.
fn outline(rect: Rect) -> impl Iterator<Item = Point> {
    let along = |start: i32, end: i32| (start..end).step_by(OUTLINE_GAP).chain([end]);
    let top_and_bottom = along(rect.x0, rect.x1).flat_map(move |x| [[x, rect.y0], [x, rect.y1]]);
    let left_and_right = along(rect.y0, rect.y1).flat_map(move |y| [[rect.x0, y], [rect.x1, y]]);
    top_and_bottom.chain(left_and_right).map(|point| point.map(f64::from))
}
