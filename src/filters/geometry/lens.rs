use super::fringes::{self, FRINGE};
use super::lens_profile;
use super::warp::{brightened, warp};
use crate::filters::color::vignette::falloff;
use crate::filters::{Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::io::matrix;
use crate::plan::{
    Bend, Brightening, ColorBends, Encoding, FringeSource, Graph, Image, Layout, Leg, Link, Optics, Size,
};

/// The share by which a setting of 100 moves the corners.
const DISTORTION: f64 = 0.25;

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
/// `color_zoom` is a further one, for red or blue.
fn bend(values: &Values, size: Size, color_zoom: f64) -> Bend {
    let strength = -DISTORTION * values.share("distortion");
    let [x, y] = size.sides().map(|side| side / 2.0);
    let tightest = if strength > 0.0 { 1.0 } else { (x.min(y) / x.hypot(y)).powi(2) };
    let zoom = color_zoom / (1.0 + strength * tightest);
    Bend::new([x, y], x.hypot(y), &[zoom, 0.0, zoom * strength])
}

fn layout(values: &Values, size: Size) -> Layout {
    Layout { size, link: Link::Bend(bend(values, size, 1.0)) }
}

fn build(graph: &mut Graph, mut image: Image, values: &Values) -> Result<Image, String> {
    let stops = values.number("vignetting");
    if stops == 0.0 {
        return backdrop(graph, image, values);
    }
    // A point operation is cheaper, but it would part this warp from an automatic correction before it.
    let is_automatic = |leg: &Leg| [lens_profile::PASS_NAME, fringes::PASS_NAME].contains(&leg.name);
    if graph.route(image).is_some_and(|route| route.legs.iter().any(is_automatic)) {
        let [x, y] = image.full.sides().map(|side| side / 2.0);
        let brightening = Brightening { centre: [x, y], unit: x.hypot(y), terms: [0.0; 5], power: 0.0, stops };
        image = brightened(graph, "lens", image, brightening);
    } else {
        let pass = falloff(graph, image, "vignetting", "lens_falloff", 1.0).arg(stops);
        image = graph.apply(image, Encoding::Linear, pass);
    }
    backdrop(graph, image, values)
}

fn backdrop(graph: &mut Graph, image: Image, values: &Values) -> Result<Image, String> {
    let has_fringes = values.number("red") != 0.0 || values.number("blue") != 0.0;
    if values.number("distortion") == 0.0 && !has_fringes {
        return Ok(image);
    }
    let mut leg = Leg::new(graph, "lens", image, layout(values, image.full));
    if has_fringes {
        let [red, blue] = ["red", "blue"].map(|name| bend(values, image.full, 1.0 - FRINGE * values.share(name)));
        leg.optics =
            Optics::Fringes(ColorBends { red, blue, to_working: matrix::IDENTITY, source: FringeSource::Sliders });
    }
    Ok(warp(graph, image, leg))
}
