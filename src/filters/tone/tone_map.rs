//! Brings light that is brighter than white into the picture.

use crate::filters::{Context, Filter, KnownAnswer, Number, Param, Role, Values, grey};
use crate::io::Source;
use crate::plan::{Encoding, Graph, Image, Pass, code};

/// `KNEE` in the kernel.
const KNEE: f64 = 0.25;
/// A photo's start has no more headroom than this, in stops. More would hardly change the curve.
const MOST_AT_START: f64 = 6.0;
/// With none, a sunset pales to grey.
const COLOR_AT_START: f64 = 50.0;

pub static FILTER: Filter = Filter {
    name: "tone-map",
    title: "Tone mapper",
    help: "Rolls light that is brighter than white off into the picture, without turning its hue. Midtones stay.",
    params: &[
        Param::number(
            "headroom",
            "Highlight roll-off",
            Number::new(0.0, 0.0, 20.0).slider(0.0, 6.0).unit("EV"),
            "How many stops above white are brought into range.",
        ),
        Param::number(
            "keep-color",
            "Keep colour",
            Number::AMOUNT,
            "How much of their colour highlights keep on the way to white.",
        )
        .only_when_set(),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "headroom=2",
    input: &[grey(1.824796), grey(0.4), grey(1.0)],
    expected: &[grey(1.0), grey(0.4), grey(0.836007)],
};

fn build(graph: &mut Graph, image: Image, values: &Values, _: &Context<'_>) -> Result<Image, String> {
    Ok(rolled_off(graph, image, values.number("headroom"), values.share("keep-color")))
}

/// `keep_color` is a share.
pub fn rolled_off(graph: &mut Graph, image: Image, headroom: f64, keep_color: f64) -> Image {
    if headroom == 0.0 {
        return image;
    }
    let pass = Pass::point("tone map", code!("tone/tone_map"), "tone_map").including(code!("shared/light"));
    graph.apply(image, Encoding::Linear, pass.arg(squeeze(headroom)).arg(keep_color))
}

fn squeeze(headroom: f64) -> f64 {
    1.0 - (1.0 - KNEE) / (headroom.exp2() - KNEE)
}

/// What a grey becomes. Both are linear.
pub fn shown_grey(headroom: f64, light: f64) -> f64 {
    let over = (light - KNEE).max(0.0) / (1.0 - KNEE);
    light.min(KNEE) + (1.0 - KNEE) * (over / (1.0 + over * squeeze(headroom))).min(1.0)
}

/// What an HDR photo starts with, if it has highlights above white. The headroom just holds them, in tenths of a stop.
pub fn starting_settings(source: &Source) -> Option<[(&'static str, f64); 2]> {
    let stops = f64::from(source.hdr_peak()?).log2();
    let headroom = (stops.min(MOST_AT_START) * 10.0).ceil() / 10.0;
    // Rounding in the file may leave white itself a little over 1.
    (stops > 0.02).then_some([("headroom", headroom), ("keep-color", COLOR_AT_START)])
}
