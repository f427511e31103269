//! Finds a photo's haze and takes it off, or adds some.

use crate::filters::surroundings::{Grid, Signal};
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values};
use crate::plan::{Encoding, Graph, Image, Kernel, Node, Pass, PixelFormat, Reach, Shape, Size, code};

/// The veil that -100 adds.
const ADDED: f64 = 0.2;
/// The air is shown at least this bright, so that a night scene is not taken for thick fog.
const DIMMEST_AIR: f64 = 0.35;
/// The floats in the kernels' `Haze`.
const HAZE_FLOATS: u8 = 6;

const FULLY: Number = Number::new(100.0, 0.0, 100.0);

pub static FILTER: Filter = Filter {
    name: "dehaze",
    title: "Dehaze",
    help: "Finds the veil of haze or mist and its colour, and takes it off. The photo stays as bright as it was.",
    params: &[
        Param::number(
            "amount",
            "Dehaze",
            Number::SIGNED,
            "Above 0 removes haze where there is some, and below 0 adds it.",
        ),
        Param::number(
            "adapt",
            "Adapt to the photo",
            FULLY,
            "How far the haze and its colour are measured from the whole photo. At 0 it is white.",
        )
        .only_when_set(),
        Param::number(
            "keep-brightness",
            "Keep brightness",
            FULLY,
            "How much of the light that goes with the haze is given back.",
        )
        .only_when_set(),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "amount=100",
    input: &[[0.6, 0.4, 0.3, 1.0]],
    expected: &[[0.637900, 0.384939, 0.258762, 1.0]],
};

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let amount = values.share("amount");
    if amount == 0.0 {
        return Ok(image);
    }
    if amount < 0.0 {
        let pass = Pass::point("add haze", code!("tone/add_haze"), "add_haze").arg(-ADDED * amount);
        return Ok(graph.apply(image, Encoding::Linear, pass));
    }
    let image = graph.convert(image, Encoding::Linear);
    let grid = graph.settled(|graph| Grid::new(graph, image, Signal::DarkChannel));
    let haze = estimate(graph, &grid, values, context);
    let pass = Pass::point("dehaze", code!("tone/dehaze"), "dehaze")
        .including(code!("tone/haze"))
        .including(code!("shared/shoulder"));
    // Every pixel reads the same haze. With `Reach::WHOLE` this pass could not be cut into tiles.
    let reach = Reach::resized(Size::new(1, 1), graph.size(image));
    Ok(graph.apply(image, Encoding::Linear, grid.read_by(pass.reading(haze, reach)).cost(3.5)))
}

/// One `Haze` for the whole image.
fn estimate(graph: &mut Graph, grid: &Grid, values: &Values, context: &Context<'_>) -> Node {
    let kernel = Kernel::new(code!("tone/haze_samples"), "haze_samples", graph.shapes.each_pixel());
    let count = grid.cells.scaled(0.5);
    let samples = grid.sampled_by(graph, "haze samples", kernel, count);
    let samples = graph.add(samples.format(PixelFormat::floats(8)).conversion());

    let group = if graph.shapes.cpu { [1, 1] } else { graph.shapes.group([256, 1]) };
    let kernel = Kernel::new(code!("tone/haze_estimate"), "haze_estimate", Shape::new(group, [1, 1]))
        .including(code!("tone/haze"))
        .including(code!("shared/shoulder"))
        .including(code!("shared/stops"))
        .including(code!("shared/light"))
        .including(code!("shared/color"));
    let pass = Pass::kernel("estimate haze", kernel)
        .reading(samples, Reach::WHOLE)
        .size(Size::new(1, 1))
        .format(PixelFormat::floats(HAZE_FLOATS))
        .arg(count)
        .arg(values.share("amount"))
        .arg(values.share("adapt"))
        .arg(values.share("keep-brightness"))
        .arg(context.rendering.light_shown_as(DIMMEST_AIR).clamp(0.01, 1.0));
    graph.add(pass.cost(50.0 * count.pixels() as f32))
}
