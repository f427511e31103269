use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, RowsKind, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Reach, Rect, Shape, Table, code};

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
            "Each spot, and where its cover comes from. With heal at 1 the cover takes on the light around the spot, and at 0 it is a plain copy.",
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

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let map = context.map;
    let (size, scale) = (graph.size(image), image.full.scale_to(graph.size(image)));
    let at = |x, y| [0, 1].map(|axis| map.point([x, y])[axis] * scale[axis]);
    let outer = 1.0 + values.share("feather");
    // Each spot's row for the kernel, its pixels, and its source's.
    let spots = values.rows("spots").iter().filter_map(|spot| {
        let ([x, y], from) = (at(spot[0], spot[1]), at(spot[3], spot[4]));
        let radius = graph.scaled(outer * spot[2] * map.pixels_per_unit([spot[0], spot[1]])).min(1e6);
        // Whole pixels, so that the cover is not softened.
        let [dx, dy] = [from[0] - x, from[1] - y].map(|offset| offset.round().clamp(-1e7, 1e7));
        let disc = |x: f64, y: f64| Rect::around([[x - radius, y - radius], [x + radius, y + radius]], 1);
        let own = disc(x, y).filter(|disc| radius > 1e-3 && disc.intersection(size.rect()).is_some())?;
        Some(([x, y, radius, dx, dy, spot[5]].map(|value| value as f32), own, disc(x + dx, y + dy)?))
    });
    let (rows, discs): (Vec<[f32; 6]>, Vec<[Rect; 2]>) = spots.map(|(row, own, source)| (row, [own, source])).unzip();
    if rows.is_empty() {
        return Ok(image);
    }
    // The rims and the sources are two inputs, so that a tile does not need all that lies between them.
    let reach = |side: usize| {
        let discs = discs.clone();
        Reach::mapped(move |out| {
            let met = discs.iter().filter(|discs| discs[0].intersection(out).is_some()).map(|discs| discs[side]);
            met.chain((side == 0).then_some(out)).reduce(Rect::union).unwrap_or(out)
        })
    };
    let rim = (0..RIM_SAMPLES)
        .map(|k| (std::f32::consts::TAU * k as f32 / RIM_SAMPLES as f32).sin_cos())
        .flat_map(<[f32; 2]>::from);
    let shape =
        if graph.shapes.cpu { graph.shapes.each_pixel() } else { Shape::each(graph.shapes.group([32, 4]), [1, 2]) };
    let kernel = Kernel::new(code!("detail/heal"), "heal", shape)
        .including(code!("shared/light"))
        .including(code!("shared/blend"));
    let image = graph.convert(image, Encoding::Encoded);
    let pass = Pass::kernel("heal", kernel).reading(image, reach(0)).reading(image, reach(1));
    let pass =
        pass.arg(Table::new(rows.as_flattened())).arg(rows.len() as i32).arg(Table::new(rim.collect::<Vec<_>>()));
    Ok(graph.derive(image, pass.arg(1.0 - outer.recip()).cost(1.2)))
}
