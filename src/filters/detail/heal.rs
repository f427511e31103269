use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, RowsKind, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Map, Pass, Reach, Rect, Shape, Table, code};

/// `RIM_SAMPLES` in the kernel.
const RIM_SAMPLES: u32 = 48;

pub static FILTER: Filter = Filter {
    name: "heal",
    title: "Heal and clone",
    help: "Covers dust and blemishes with another part of the photo.",
    params: &[
        Param::new(
            "spots",
            "Spots",
            Kind::Rows { kind: RowsKind::Spots, default: "" },
            "Each spot, and where its cover comes from, in shares of the photo from 0 to 1. With heal at 1 the cover takes on the light around the spot, and at 0 it is a plain copy.",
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

/// A spot in the graph's pixels.
#[derive(Clone, Copy)]
struct Spot {
    /// As the kernel reads it: the centre, the radius, the offset of the source, and whether it heals.
    row: [f32; 6],
    /// The pixels that it changes, and those that cover them.
    target: Rect,
    source: Rect,
}

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let outer = 1.0 + values.share("feather");
    let spots: Vec<Spot> =
        values.rows("spots").iter().filter_map(|stored| place_spot(graph, image, context.map, stored, outer)).collect();
    if spots.is_empty() {
        return Ok(image);
    }
    let rows: Vec<f32> = spots.iter().flat_map(|spot| spot.row).collect();
    let rim: Vec<f32> = (0..RIM_SAMPLES)
        .map(|k| (std::f32::consts::TAU * k as f32 / RIM_SAMPLES as f32).sin_cos())
        .flat_map(<[f32; 2]>::from)
        .collect();
    let shape =
        if graph.shapes.cpu { graph.shapes.each_pixel() } else { Shape::each(graph.shapes.group([32, 4]), [1, 2]) };
    let kernel = Kernel::new(code!("detail/heal"), "heal", shape)
        .including(code!("shared/light"))
        .including(code!("shared/blend"));
    let image = graph.convert(image, Encoding::Encoded);
    // The targets and the sources are two inputs, so that a tile does not need all that lies between them.
    let pass = Pass::kernel("heal", kernel)
        .reading(image, reach_of_targets(spots.clone()))
        .reading(image, reach_of_sources(spots.clone()))
        .arg(Table::new(rows))
        .arg(spots.len() as i32)
        .arg(Table::new(rim))
        .arg(1.0 - outer.recip());
    Ok(graph.derive(image, pass.cost(1.2).uneven(2.0 * RIM_SAMPLES as f32)))
}

/// `None` for a spot that changes no pixel of the image. With its feather, it is `outer` times as wide as stored.
fn place_spot(graph: &Graph, image: Image, map: &Map, stored: &[f64], outer: f64) -> Option<Spot> {
    let &[x, y, radius, from_x, from_y, heals] = stored else { return None };
    let size = graph.size(image);
    let scale = image.full.scale_to(size);
    let radius = graph.scaled(outer * radius * map.pixels_per_unit([x, y])).min(1e6);
    let [[x, y], [from_x, from_y]] = [[x, y], [from_x, from_y]].map(|place| {
        let point = map.point(place);
        [point[0] * scale[0], point[1] * scale[1]]
    });
    // Whole pixels, so that the cover is not softened.
    let [dx, dy] = [from_x - x, from_y - y].map(|offset| offset.round().clamp(-1e7, 1e7));
    let disc = |x: f64, y: f64| Rect::around([[x - radius, y - radius], [x + radius, y + radius]], 1);
    let target = disc(x, y)?;
    let source = disc(x + dx, y + dy)?;
    let shows = radius > 1e-3 && target.intersection(size.rect()).is_some();
    shows.then(|| Spot { row: [x, y, radius, dx, dy, heals].map(|value| value as f32), target, source })
}

fn touching(spots: &[Spot], tile: Rect) -> impl Iterator<Item = &Spot> {
    spots.iter().filter(move |spot| spot.target.intersection(tile).is_some())
}

/// A tile needs itself, and the whole rim of each spot that touches it.
fn reach_of_targets(spots: Vec<Spot>) -> Reach {
    Reach::mapped(move |tile| touching(&spots, tile).map(|spot| spot.target).fold(tile, Rect::union))
}

fn reach_of_sources(spots: Vec<Spot>) -> Reach {
    Reach::mapped(move |tile| touching(&spots, tile).map(|spot| spot.source).reduce(Rect::union).unwrap_or(tile))
}
