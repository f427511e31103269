use super::lookup;
use super::luma_levels::{kernel, running_totals};
use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Encoding, Graph, Image, Pass, PixelFormat, Reach, Shape, Size};

const fn share(default: f64) -> Number {
    Number::new(default, 0.0, 50.0).slider(0.0, 10.0).unit("%")
}

pub static FILTER: Filter = Filter {
    name: "contrast-stretch",
    title: "Contrast stretch",
    help: "Stretches the tones until the darkest pixels are black and the lightest white.",
    params: &[
        Param::number("black", "Black", share(2.0), "The share of the pixels that may turn black."),
        Param::number("white", "White", share(1.0), "The share of the pixels that may turn white."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "black=25,white=0",
    input: &[grey(0.1), grey(0.2), grey(0.3), grey(0.6)],
    expected: &[grey(0.0), grey(0.0), grey(0.25), grey(1.0)],
};

/// Shares reach the kernel in fixed point, because a float cannot count a large photo's pixels.
const SHARE_BITS: i32 = 31;

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    let image = graph.convert(image, Encoding::Encoded);
    let totals = running_totals(graph, image);
    // Rounded up, so that a share which is a whole number of pixels comes to that number.
    let shares = ["black", "white"].map(|name| (values.number(name) / 100.0 * 2f64.powi(SHARE_BITS)).ceil() as i32);
    let search = kernel("stretch_limits", "LIMITS", Shape::new([1, 1], [1, 1])).define("SHARE_BITS", SHARE_BITS);
    let limits = Pass::kernel("find limits", search).reading(totals, Reach::WHOLE).arg(shares);
    let limits = graph.add(limits.size(Size::new(1, 1)).format(PixelFormat::floats(2)));
    let pass = Pass::kernel("stretch", kernel("stretch", "STRETCH", graph.shapes.each_pixel()));
    Ok(graph.derive(image, pass.input(image).reading(limits, lookup(graph, limits))))
}
