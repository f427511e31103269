//! From a scene's light to a picture: one fixed curve, with what was fitted to the camera's own JPEG on either side of it.

use super::curves::{self, Spline};
use crate::filters::{Context, Filter, Kind, KnownAnswer, Number, Param, Role, RowsKind, Value, Values, grey};
use crate::io::{Matrix, srgb_decode, srgb_encode};
use crate::plan::{Encoding, Graph, Image, Pass, code};

/// The curve's steepness at a contrast of 0, which is about a camera's, and what a contrast of 100 adds.
const STEEPNESS: f64 = 0.35;
const STEEPNESS_RANGE: f64 = 0.45;
/// As in the kernel.
const SCENE_GREY: f64 = 0.1;
const PICTURE_GREY: f64 = 0.183;
/// What a setting of 100 does: the stops of a cast, and the share of a primary that goes to each of the other two.
const CAST_STOPS: f64 = 0.5;
const LEAK: f64 = 1.0 / 3.0;

const STOPS: Number = Number::new(0.0, -20.0, 20.0).slider(-4.0, 4.0).unit("EV");

pub const CASTS: [&str; 2] = ["warmth", "tint"];
pub const HUES: [&str; 3] = ["red-hue", "green-hue", "blue-hue"];
pub const SATURATIONS: [&str; 3] = ["red-saturation", "green-saturation", "blue-saturation"];

const fn color(name: &'static str, label: &'static str, colors: &'static [u32], help: &'static str) -> Param {
    Param::number(name, label, Number::SIGNED.colors(colors), help).tab("Camera's colours")
}

pub static FILTER: Filter = Filter {
    name: "look",
    title: "Look",
    help: "Gives a RAW or HDR photo the tones of a camera's JPEG, and rolls its highlights off into white.",
    params: &[
        Param::number(
            "exposure",
            "Exposure",
            STOPS,
            "In stops, before highlights are rolled off: lowering it brings their detail back.",
        )
        .only_when_set(),
        Param::number(
            "contrast",
            "Contrast",
            Number::SIGNED,
            "How far tones spread from mid grey. 0 is like a camera.",
        ),
        Param::number("saturation", "Saturation", Number::SIGNED, "How vivid colours are. -100 is black and white."),
        Param::new(
            "style",
            "Style",
            Kind::Choice(&["camera", "neutral"]),
            "Neutral leaves out the values below, which a RAW's start fits to its camera's JPEG.",
        ),
        Param::number(
            "baseline",
            "Baseline",
            STOPS,
            "How much brighter the camera shows its sensor's light than most do.",
        )
        .tab("Camera's tones"),
        Param::new(
            "curve",
            "Curve",
            Kind::Rows { kind: RowsKind::Curve, default: "0 0;1 1" },
            "From the neutral tones to the camera's.",
        )
        .tab("Camera's tones"),
        color(CASTS[0], "Warmth", &[0x4a7fd0, 0x9a9a9a, 0xd9a441], "The camera's cast, from blue to amber."),
        color(CASTS[1], "Tint", &[0x4fae5a, 0x9a9a9a, 0xc45cc0], "The camera's cast, from green to magenta."),
        color(HUES[0], "Red hue", &[0xcc56ae, 0xd94c48, 0xe08a32], "Turns the red primary towards green."),
        color(SATURATIONS[0], "Red sat.", &[0x808080, 0xd94c48], "How pure the red primary is."),
        color(HUES[1], "Green hue", &[0xd6c540, 0x5cb04e, 0x3fbcbc], "Turns the green primary towards blue."),
        color(SATURATIONS[1], "Green sat.", &[0x808080, 0x5cb04e], "How pure the green primary is."),
        color(HUES[2], "Blue hue", &[0x3fbcbc, 0x4684dc, 0x8f68d8], "Turns the blue primary towards red."),
        color(SATURATIONS[2], "Blue sat.", &[0x808080, 0x4684dc], "How pure the blue primary is."),
    ],
    role: Role::Pixels { build, known: KNOWN },
};

const KNOWN: KnownAnswer = KnownAnswer {
    settings: "exposure=1",
    input: &[grey(0.25), [1.2, 0.6, 0.3, 0.5]],
    expected: &[grey(0.46627), [0.99818, 0.674158, 0.577175, 0.5]],
};

fn build(graph: &mut Graph, mut image: Image, values: &Values, context: &Context<'_>) -> Result<Image, String> {
    if let Some(matrix) = camera_colors(values) {
        image = graph.change_primaries(image, matrix);
    }
    let pass = Pass::point("look", code!("tone/look"), "look").including(code!("shared/light")).arg(gain(values));
    image = graph.apply(image, Encoding::Linear, pass.arg(steepness(values)).arg(1.0 + values.share("saturation")));
    if !is_cameras(values) {
        return Ok(image);
    }
    let mut curve = Values::defaults(curves::FILTER.params);
    curve.set("master", Value::Rows(values.rows("curve").clone()))?;
    curves::build(graph, image, &curve, context)
}

/// Whether it differs from the neutral look by values that were fitted to a camera, which are those on tabs.
pub fn is_fitted(values: &Values) -> bool {
    is_cameras(values) && values.iter().any(|(param, value)| !param.tab.is_empty() && param.default() != *value)
}

fn is_cameras(values: &Values) -> bool {
    values.text("style") == "camera"
}

fn gain(values: &Values) -> f64 {
    let baseline = if is_cameras(values) { values.number("baseline") } else { 0.0 };
    (values.number("exposure") + baseline).exp2()
}

fn steepness(values: &Values) -> f64 {
    STEEPNESS + STEEPNESS_RANGE * values.number("contrast") / 100.0
}

/// Moves the primaries, which leaves greys alone, and then adds the cast. `None` if that changes nothing.
pub fn camera_colors(values: &Values) -> Option<Matrix> {
    if !is_cameras(values) || CASTS.iter().chain(&HUES).chain(&SATURATIONS).all(|key| values.number(key) == 0.0) {
        return None;
    }
    let mut matrix = [[0.0; 3]; 3];
    for primary in 0..3 {
        let turn = LEAK * values.share(HUES[primary]);
        let purity = LEAK * values.share(SATURATIONS[primary]);
        matrix[(primary + 1) % 3][primary] = turn - purity;
        matrix[(primary + 2) % 3][primary] = -turn - purity;
    }
    for (channel, row) in matrix.iter_mut().enumerate() {
        row[channel] = 1.0 - row.iter().sum::<f64>();
    }
    let [warmth, tint] = CASTS.map(|key| CAST_STOPS * values.share(key));
    let stops = [warmth + 0.7 * tint, -0.3 * tint, 0.7 * tint - warmth];
    Some(std::array::from_fn(|channel| matrix[channel].map(|share| (share * stops[channel].exp2()) as f32)))
}

/// The tones that a look gives to greys, but for its cast. The steps before it aim by this.
#[derive(Clone, Debug, PartialEq)]
pub struct Greys {
    gain: f64,
    steepness: f64,
    curve: Option<Spline>,
}

impl Greys {
    pub fn new(values: &Values) -> Self {
        let curve = is_cameras(values).then(|| Spline::new(values.rows("curve")));
        Self { gain: gain(values), steepness: steepness(values), curve }
    }

    /// From linear light to a linear tone.
    pub fn shown(&self, light: f64) -> f64 {
        let light = light.max(0.0) * self.gain;
        let swing = self.steepness * (light - SCENE_GREY) / (light + SCENE_GREY);
        let raised = light * PICTURE_GREY / SCENE_GREY * (1.0 + swing) / (1.0 - swing);
        let neutral = raised / (raised * raised + 1.0).sqrt();
        self.curve.as_ref().map_or(neutral, |curve| srgb_decode(curve.at(srgb_encode(neutral))))
    }
}
