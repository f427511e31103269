//! Masks that select by the tones or the colours of the step's input.

use super::{MaskInputs, MaskKind, pass, steepness};
use crate::filters::{Kind, Number, Param, Values};
use crate::plan::{Encoding, Graph, Image, Kernel, Node, Pass, Reach, Span, code};

/// The distance between colours at a range of 100.
const WIDEST: f64 = 0.3;
/// Colours are steadied by the photo at this draft level, whose pixels are as large as a JPEG's blocks.
const CELL_LEVEL: u32 = 3;

const fn tone(default: f64) -> Number {
    Number::new(default, 0.0, 100.0).colors(&[0x101010, 0xf0f0f0])
}

pub static LUMINANCE: MaskKind = MaskKind {
    name: "luminance",
    title: "Luminance range",
    help: "The parts of the step's input that are within a range of brightness.",
    params: &[
        Param::number("low", "From", tone(60.0), "The darkest tone that is fully in."),
        Param::number("high", "To", tone(100.0), "The brightest tone that is fully in."),
        Param::number("feather", "Feather", Number::new(20.0, 0.0, 100.0), "How far it fades out beyond those."),
    ],
    build: luminance,
};

pub static COLOR: MaskKind = MaskKind {
    name: "color",
    title: "Colour range",
    help: "The parts of the step's input that are like one colour, in light or in shade.",
    params: &[
        Param::new("color", "Colour", Kind::Color { default: "#5c8fd0" }, "The colour to find."),
        Param::number("range", "Range", Number::new(30.0, 0.0, 100.0), "How unlike it a colour may be."),
        Param::number(
            "feather",
            "Feather",
            Number::new(60.0, 0.0, 100.0),
            "The share of the range over which it fades.",
        ),
    ],
    build: color,
};

fn luminance(graph: &mut Graph, values: &Values, inputs: &MaskInputs<'_>) -> Result<Node, String> {
    let [low, high] = ["low", "high"].map(|name| values.share(name));
    let pass = pass("luminance range", "mask_luminance").arg(low.min(high)).arg(low.max(high)).cost(0.7);
    Ok(graph.apply(inputs.input, Encoding::Linear, pass.arg(steepness(values.share("feather")))).node)
}

fn color(graph: &mut Graph, values: &Values, inputs: &MaskInputs<'_>) -> Result<Node, String> {
    let range = WIDEST * values.share("range");
    let shades = graph.settled(|graph| steady_shades(graph, inputs.input));
    let pass = shade_pass("colour range", "mask_color").input(shades).arg(values.color("color")).arg(range);
    Ok(graph.add(pass.arg(steepness(range * values.share("feather"))).cost(0.5)))
}

fn shade_pass(name: &'static str, function: &'static str) -> Pass {
    let pass = Pass::point(name, code!("mask/color"), function);
    pass.including(code!("shared/oklab")).including(code!("shared/light")).including(code!("shared/color"))
}

/// The colours that a colour range compares, without their noise.
fn steady_shades(graph: &mut Graph, image: Image) -> Node {
    let image = graph.convert(image, Encoding::Linear);
    if graph.level >= CELL_LEVEL {
        return graph.add(shade_pass("shades", "shade_of").input(image).cost(1.5));
    }
    let shape = graph.shapes.each_pixel();
    let kernel = |entry| {
        Kernel::new(code!("mask/steady_shades"), entry, shape)
            .including(code!("mask/color"))
            .including(code!("shared/oklab"))
            .including(code!("shared/light"))
            .including(code!("shared/color"))
    };
    let cell_count = image.full.at_level(CELL_LEVEL);
    let reduced = graph.average("reduce", image, cell_count);
    let cells = Pass::kernel("shades", kernel("shade_cells").define("CELLS", 1)).reading(reduced, Reach::halo(1, 1));
    let cells = graph.add(cells.cost(6.0));

    let [across, down] = graph.size(image).scale_to(cell_count);
    let [columns, rows] = [across, down].map(|scale| Span::Scale { scale, offset: 0.0, margin: 2 });
    let pass = Pass::kernel("steady colours", kernel("steady_shades")).input(image);
    graph.add(pass.reading(cells, Reach::new(columns, rows)).arg([across, down, 0.0, 0.0]).cost(4.0))
}
