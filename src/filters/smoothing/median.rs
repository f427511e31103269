use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Reach, Shape, Shapes, code};

pub static FILTER: Filter = Filter {
    name: "median",
    title: "Median",
    help: "Gives each channel the middle value of a square around it. Dust and hot pixels go, and edges stay.",
    params: &[Param::number(
        "radius",
        "Radius",
        Number::new(2.0, 0.0, 28.0).slider(0.0, 12.0).step(1.0).unit("px"),
        "How far the square reaches to each side.",
    )],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "radius=1",
    input: &[grey(0.25), grey(1.0), grey(0.5), grey(0.0)],
    expected: &[grey(0.25), grey(0.5), grey(0.5), grey(0.0)],
};

/// Sorting networks serve up to this radius.
const NETWORK_RADIUS: i32 = 2;
/// The halos and patch sides that the kernel for wider windows is compiled for. The first that fits is the fastest.
const PATCHES: [(i32, i32); 8] = [(4, 32), (8, 64), (12, 64), (18, 64), (24, 64), (28, 64), (8, 32), (12, 32)];
/// A key and a place.
const PATCH_PIXEL_BYTES: i32 = 6;

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    // The odd side that is nearest to the window's, in a draft too.
    let radius = graph.scaled(values.number("radius") + 0.5) as i32;
    if radius == 0 {
        return Ok(image);
    }
    let pass = match radius {
        ..=NETWORK_RADIUS => network(graph.shapes, radius, image.opaque),
        _ => ranks(graph.shapes, radius, image.opaque)?,
    };
    let image = graph.convert(image, Encoding::Encoded);
    Ok(graph.derive(image, pass.reading(image, Reach::halo(radius, radius))))
}

fn network(shapes: Shapes, radius: i32, opaque: bool) -> Pass {
    let shape = if shapes.cpu { Shape::new([1, 1], [128, 32]) } else { Shape::each(shapes.group([32, 1]), [1, 32]) };
    let kernel = Kernel::new(code!("smoothing/median_network"), "median_network", shape);
    Pass::kernel("median", kernel.define("RADIUS", radius).define("OPAQUE", opaque)).cost((2 * radius) as f32)
}

fn ranks(shapes: Shapes, radius: i32, opaque: bool) -> Result<Pass, String> {
    let fits = |&(halo, side): &(i32, i32)| radius <= halo && side * side * PATCH_PIXEL_BYTES <= shapes.local_bytes;
    let (halo, side) =
        PATCHES.into_iter().find(fits).ok_or("this device has too little local memory for the radius")?;
    let tile = side - 2 * halo;
    let group = if shapes.cpu { [1, 1] } else { shapes.group([128, 1]) };
    let kernel = Kernel::new(code!("smoothing/median_ranks"), "median_ranks", Shape::new(group, [tile; 2]));
    let pass = Pass::kernel("median", kernel.define("SIDE", side).define("HALO", halo).define("OPAQUE", opaque));
    Ok(pass.arg(radius).cost(20.0 * (side * side) as f32 / (tile * tile) as f32))
}
