use super::warp::warp;
use crate::filters::color::vignette::falloff;
use crate::filters::{Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::plan::{Bend, Encoding, Graph, Image, Layout, Leg, Link, Size};

/// At a setting of 100: the share by which the corners move, and by which red or blue is scaled.
const DISTORTION: f64 = 0.25;
const FRINGE: f64 = 0.003;

pub static FILTER: Filter = Filter {
    name: "lens",
    title: "Lens correction",
    help: "Corrects a lens's distortion, colour fringes and dark corners.",
    params: &[
        Param::number(
            "distortion",
            "Distortion",
            Number::SIGNED,
            "Above 0 straightens lines that bow outwards, and below 0 those that bow in.",
        ),
        Param::number("red", "Red and cyan fringes", Number::SIGNED, "Scales red against green."),
        Param::number("blue", "Blue and yellow fringes", Number::SIGNED, "Scales blue against green."),
        Param::number(
            "vignetting",
            "Vignetting",
            Number::new(0.0, -4.0, 4.0).slider(-2.0, 2.0).unit("EV"),
            "How much the corners are brightened.",
        ),
    ],
    role: Role::Geometry { layout, build, backdrop, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "distortion=100",
    input: &[grey(0.2), grey(0.4), grey(0.6), grey(0.8), grey(1.0)],
    expected: &[grey(0.253482), grey(0.405921), grey(0.6), grey(0.794147), grey(0.959466)],
};

/// Zoomed so that nothing is left bare: by the corners if they move out, and else by the middle of the longer sides.
fn layout(values: &Values, size: Size) -> Layout {
    let strength = -DISTORTION * values.share("distortion");
    let [x, y] = size.sides().map(|side| side / 2.0);
    let tightest = if strength > 0.0 { 1.0 } else { (x.min(y) / x.hypot(y)).powi(2) };
    Layout { size, link: Link::Bend(Bend { centre: [x, y], strength, zoom: (1.0 + strength * tightest).recip() }) }
}

fn build(graph: &mut Graph, mut image: Image, values: &Values) -> Result<Image, String> {
    if values.number("vignetting") != 0.0 {
        let pass = falloff(graph, image, "vignetting", "lens_falloff", 1.0).arg(values.number("vignetting"));
        image = graph.apply(image, Encoding::Linear, pass);
    }
    backdrop(graph, image, values)
}

fn backdrop(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    let [red, blue] = ["red", "blue"].map(|name| 1.0 - FRINGE * values.share(name));
    let color_zooms = [red, 1.0, blue];
    if values.number("distortion") == 0.0 && color_zooms == Leg::NO_COLOR_ZOOMS {
        return Ok(image);
    }
    let leg = Leg { color_zooms, ..Leg::new(graph, "lens", image, layout(values, image.full)) };
    Ok(warp(graph, image, leg))
}
