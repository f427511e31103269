use crate::filters::{Context, Filter, KnownAnswer, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Reach, Shape, code};

pub static FILTER: Filter = Filter {
    name: "despeckle",
    title: "Despeckle",
    help: "Evens out specks a pixel or two wide, by up to 16 levels of 255, and keeps edges.",
    params: &[],
    role: Role::Pixels { build, known: KNOWN },
};

/// Each of the sixteen sweeps that flatten peaks takes one level from a lone speck, and its neighbours keep one.
const KNOWN: KnownAnswer = KnownAnswer {
    settings: "",
    input: &[grey(0.0), grey(0.8), grey(0.0)],
    expected: &[grey(1.0 / 255.0), grey(0.8 - 16.0 / 255.0), grey(1.0 / 255.0)],
};

/// In ImageMagick's order, with the name of each one's pass.
const DIRECTIONS: [(&str, [i32; 2]); 4] = [
    ("despeckle down", [0, 1]),
    ("despeckle across", [1, 0]),
    ("despeckle down right", [1, 1]),
    ("despeckle down left", [-1, 1]),
];
/// The kernel's `REACH`.
const REACH: i32 = 6;
/// The rows that a GPU's work item walks down.
const WALK: i32 = 32;

fn build(graph: &mut Graph, image: Image, _: &Values, _: &Context<'_>) -> Result<Image, String> {
    // Scaling down has already averaged the specks away.
    if graph.level > 0 {
        return Ok(image);
    }
    let mut image = graph.convert(image, Encoding::Encoded);
    for (index, (name, [dx, dy])) in DIRECTIONS.into_iter().enumerate() {
        let across = dy == 0;
        let group = graph.shapes.group([if across { 32 } else { 128 }, 1]);
        let shape = match (graph.shapes.cpu, across) {
            (true, _) => Shape::new([1, 1], [256, 64]),
            // Each item reads a row of its own, so a short walk keeps those rows in the cache.
            (false, true) => Shape::new(group, [8, group[0]]),
            // Slanted lines enter from the side too, and there is a work item for each of those.
            (false, false) => Shape::new(group, [(group[0] - WALK).max(WALK), WALK]),
        };
        let kernel = Kernel::new(code!("smoothing/despeckle"), "despeckle", shape).define("ACROSS", across);
        let pass =
            Pass::kernel(name, kernel).reading(image, Reach::halo(REACH * dx.abs(), REACH * dy)).arg(dx).cost(3.0);
        image = graph.derive(image, if index + 1 < DIRECTIONS.len() { pass.scratch() } else { pass });
    }
    Ok(image)
}
