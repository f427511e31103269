use std::collections::HashSet;
use std::f64::consts::TAU;

use kurbo::{Line, ParamCurve, ParamCurveNearest, Vec2};

use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, RowsKind, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Map, Pass, Point, Reach, Rect, Shape, Table, code};

/// Round a spot. A long stroke has about the second number.
const RIM_SAMPLES: usize = 48;
const MOST_RIM_SAMPLES: f64 = 400.0;

pub static FILTER: Filter = Filter {
    name: "heal",
    title: "Heal and clone",
    help: "Covers dust and blemishes with another part of the photo.",
    params: &[
        Param::new(
            "spots",
            "Spots",
            Kind::Rows { kind: RowsKind::Spots, default: "" },
            "Each spot, and where its cover comes from, in shares of the photo from 0 to 1. With heal at 1 the cover takes on the light around the spot, and at 0 it is a plain copy. Further points make the spot a stroke.",
        ),
        Param::number(
            "feather",
            "Feather",
            Number::new(30.0, 0.0, 100.0),
            "How far beyond each spot's radius it fades out, as a share of that.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "spots=0.125 0.5 0.25 0.875 0.5 0,feather=0",
    input: &[grey(0.1), grey(0.2), grey(0.3), grey(0.4)],
    expected: &[grey(0.4), grey(0.2), grey(0.3), grey(0.4)],
};

/// A spot or a stroke in the graph's pixels.
struct Spot {
    /// One point for a spot.
    path: Vec<Point>,
    radius: f64,
    /// To the source, in whole pixels, so that the cover is not softened.
    offset: [i32; 2],
    /// The pixels that it may change, and its rim.
    target: Rect,
    /// Where the light is matched. A clone has none.
    rim: Vec<Point>,
}

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let outer = 1.0 + values.share("feather");
    let spots: Vec<Spot> =
        values.rows("spots").iter().filter_map(|stored| place_spot(graph, image, context.map, stored, outer)).collect();
    if spots.is_empty() {
        return Ok(image);
    }
    let mut rows = Vec::new();
    let mut points: Vec<Point> = Vec::new();
    for spot in &spots {
        rows.extend(spot.target.corners().map(|at| at as f32));
        rows.extend([spot.radius as f32, spot.offset[0] as f32, spot.offset[1] as f32]);
        for list in [&spot.path, &spot.rim] {
            rows.extend([points.len() as f32, (points.len() + list.len()) as f32]);
            points.extend(list);
        }
    }
    let shape =
        if graph.shapes.cpu { Shape::new([1, 1], [128, 8]) } else { Shape::each(graph.shapes.group([32, 4]), [1, 2]) };
    let kernel = Kernel::new(code!("detail/heal"), "heal", shape)
        .including(code!("shared/light"))
        .including(code!("shared/blend"));
    let image = graph.convert(image, Encoding::Encoded);
    let longest_rim = spots.iter().map(|spot| spot.rim.len()).fold(RIM_SAMPLES, usize::max);
    let areas: Vec<[Rect; 2]> = spots.iter().map(|spot| [spot.target, spot.target.moved(spot.offset)]).collect();
    // The targets and the sources are two inputs, so that a tile does not need all that lies between them.
    let pass = Pass::kernel("heal", kernel)
        .reading(image, reach_of_targets(areas.clone()))
        .reading(image, reach_of_sources(areas))
        .arg(Table::new(rows))
        .arg(spots.len() as i32)
        .arg(Table::new(points.as_flattened().iter().map(|&at| at as f32).collect::<Vec<f32>>()))
        .arg(1.0 - outer.recip());
    Ok(graph.derive(image, pass.cost(1.2).uneven(4.0 * longest_rim as f32)))
}

/// `None` for a spot that changes no pixel of the image. With its feather, it is `outer` times as wide as stored.
fn place_spot(graph: &Graph, image: Image, map: &Map, stored: &[f64], outer: f64) -> Option<Spot> {
    let &[x, y, radius, from_x, from_y, heals, ref further @ ..] = stored else { return None };
    let size = graph.size(image);
    let scale = image.full.scale_to(size);
    let radius = graph.scaled(outer * radius * map.pixels_per_unit([x, y])).min(1e6);
    let point_at = |place: Point| {
        let point = map.point(place);
        [0, 1].map(|axis| (point[axis] * scale[axis]).clamp(-1e7, 1e7))
    };
    let path: Vec<Point> = [[x, y]].iter().chain(further.as_chunks().0).map(|&place| point_at(place)).collect();
    let around = |reach: f64, margin: i32| {
        let corners = path.iter().flat_map(|&[x, y]| [[x - reach, y - reach], [x + reach, y + reach]]);
        Rect::around(corners, margin)?.intersection(size.rect())
    };
    let target = around(radius, 1).filter(|_| radius > 1e-3)?;
    // A source that hangs over the frame is pushed back in, because the frame's pixels would be drawn out into streaks.
    let covered = around(radius - 0.501, 0).unwrap_or(target);
    let [dx, dy] = [0, 1].map(|axis| (point_at([from_x, from_y])[axis] - path[0][axis]).round() as i32);
    let offset = [dx.clamp(-covered.x0, size.width - covered.x1), dy.clamp(-covered.y0, size.height - covered.y1)];

    let mut rim = if heals == 1.0 { rim_of(&path, radius) } else { Vec::new() };
    // Past the image's edge there is no rim, and the nearest pixel may be the blemish itself.
    let is_inside = |point: Point| (0..2).all(|axis| (0.0..size.sides()[axis]).contains(&point[axis]));
    rim.retain(|&[x, y]| is_inside([x, y]) && is_inside([x + f64::from(offset[0]), y + f64::from(offset[1])]));
    Some(Spot { path, radius, offset, target, rim })
}

/// Evenly spread points at this distance from the path.
fn rim_of(path: &[Point], radius: f64) -> Vec<Point> {
    let point = |&[x, y]: &Point| kurbo::Point::new(x, y);
    let lines: Vec<Line> = path.windows(2).map(|ends| Line::new(point(&ends[0]), point(&ends[1]))).collect();
    let length: f64 = lines.iter().map(|line| line.length()).sum();
    let spacing = (TAU * radius / RIM_SAMPLES as f64).max(2.0 * length / MOST_RIM_SAMPLES);
    let mut candidates = Vec::new();
    for centre in path {
        let circle = (0..RIM_SAMPLES).map(|k| Vec2::from_angle(TAU * k as f64 / RIM_SAMPLES as f64));
        candidates.extend(circle.map(|direction| point(centre) + radius * direction));
    }
    for line in lines.iter().filter(|line| line.length() > spacing) {
        let aside = (line.p1 - line.p0).normalize().turn_90() * radius;
        let count = (line.length() / spacing).ceil();
        for along in (1..count as usize).map(|k| line.eval(k as f64 / count)) {
            candidates.extend([along + aside, along - aside]);
        }
    }
    // A stroke's candidates crowd together, so one is kept in each cell of a grid.
    let mut taken = HashSet::new();
    let is_outside =
        |at: kurbo::Point| lines.iter().all(|line| line.nearest(at, 0.0).distance_sq > 0.998 * radius * radius);
    candidates.retain(|&at| {
        lines.is_empty() || (is_outside(at) && taken.insert([at.x, at.y].map(|at| (at / spacing) as i64)))
    });
    candidates.into_iter().map(|at| [at.x, at.y]).collect()
}

/// Of the targets and sources in `areas`, those whose target touches the tile.
fn touching(areas: &[[Rect; 2]], tile: Rect) -> impl Iterator<Item = &[Rect; 2]> {
    areas.iter().filter(move |[target, _]| target.intersection(tile).is_some())
}

/// A tile needs itself, and the whole rim of each spot that touches it.
fn reach_of_targets(areas: Vec<[Rect; 2]>) -> Reach {
    Reach::mapped(move |tile| touching(&areas, tile).map(|&[target, _]| target).fold(tile, Rect::union))
}

fn reach_of_sources(areas: Vec<[Rect; 2]>) -> Reach {
    Reach::mapped(move |tile| touching(&areas, tile).map(|&[_, source]| source).reduce(Rect::union).unwrap_or(tile))
}
