use std::f64::consts::LOG2_E;

use super::masked::within_mask;
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Kernel, Pass, Reach, Shape, Table, code};

const MAX_RADIUS: i32 = 48;
/// OpenCV's automatic radius, in sigmas.
const SIGMAS: f64 = 1.5;

pub static FILTER: Filter = Filter {
    name: "bilateral",
    title: "Bilateral",
    help: "Blurs among like colours only, so surfaces turn smooth and edges stay sharp.",
    params: &[
        Param::number(
            "sigma",
            "Sigma",
            Number::new(3.0, 0.0, MAX_RADIUS as f64 / SIGMAS).slider(0.0, 12.0).unit("px"),
            "The width of the blur: its standard deviation.",
        ),
        Param::number(
            "range",
            "Range",
            Number::new(0.2, 0.0, 3.0).slider(0.0, 1.0),
            "How unlike colours may be and still mix: the standard deviation of the three channels' summed difference.",
        ),
        Param::number(
            "radius",
            "Radius",
            Number::new(0.0, 0.0, MAX_RADIUS as f64).slider(0.0, 16.0).step(1.0).unit("px"),
            "Where the blur is cut off. 0 cuts it at 1.5 sigmas.",
        ),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

/// A pixel's disc holds itself, itself twice at a weight of exp(-1/2), and the other twice at exp(-1).
const KNOWN: KnownAnswer = KnownAnswer {
    settings: "sigma=1,range=0.3,radius=1",
    input: &[grey(0.4), grey(0.5)],
    expected: &[grey(0.424951), grey(0.475049)],
};

/// Under this, either sigma leaves no weight to any neighbour that differs.
const MIN_SIGMA: f64 = 1e-6;

fn build(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    let sigma = values.number("sigma");
    let range = values.number("range");
    let radius = match values.number("radius") {
        0.0 => (SIGMAS * sigma).round_ties_even().max(1.0),
        radius => radius,
    };
    let sigma = graph.scaled(sigma);
    let disc = graph.scaled(radius);
    if sigma.min(range) < MIN_SIGMA || disc < 1.0 {
        return Ok(image);
    }
    let radius = disc as i32;
    let extents: Vec<f32> = (0..=radius).map(|i| (disc * disc - f64::from(i * i)).sqrt().floor() as f32).collect();
    let shape =
        if graph.shapes.cpu { Shape::new([1, 1], [64, 8]) } else { Shape::each(graph.shapes.group([32, 4]), [1, 6]) };
    let kernel = Kernel::new(code!("smoothing/bilateral"), "bilateral", shape).including(code!("smoothing/reflect"));
    let kernel = kernel.including(code!("shared/color")).define("MAX_RADIUS", MAX_RADIUS);
    let exponent = |sigma: f64| -0.5 * LOG2_E / (sigma * sigma);
    let image = graph.convert(image, Encoding::Encoded);
    let extents = Table::new(extents);
    within_mask(graph, image, context, |graph, image| {
        let kernel = kernel.clone().define("OPAQUE", image.opaque);
        let pass = Pass::kernel("bilateral", kernel).reading(image, Reach::halo(radius, radius));
        let pass = pass.arg(extents.clone()).arg(radius).arg(exponent(sigma)).arg(exponent(range));
        graph.derive(image, pass.cost(1.0 + (disc * disc) as f32 / 4.0))
    })
}
