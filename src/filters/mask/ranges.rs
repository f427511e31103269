//! Masks that select by the tones or the colours of the step's input.

use super::{MaskKind, pass, steepness};
use crate::filters::{Kind, Number, Param, Values};
use crate::plan::{Encoding, Graph, Image, Map, Node};

/// The distance between colours at a range of 100.
const WIDEST: f64 = 0.3;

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

fn luminance(graph: &mut Graph, image: Image, values: &Values, _: &Map) -> Node {
    let [low, high] = ["low", "high"].map(|name| values.share(name));
    let pass = pass("luminance range", "mask_luminance").arg(low.min(high)).arg(low.max(high)).cost(0.7);
    graph.apply(image, Encoding::Linear, pass.arg(steepness(values.share("feather")))).node
}

fn color(graph: &mut Graph, image: Image, values: &Values, _: &Map) -> Node {
    let range = WIDEST * values.share("range");
    let pass = pass("colour range", "mask_color").arg(values.color("color")).arg(range).cost(2.0);
    graph.apply(image, Encoding::Linear, pass.arg(steepness(range * values.share("feather")))).node
}
