//! The opacity, blend mode and channel mask that every step has.

use super::{Kind, Number, Param};
use crate::plan::{Encoding, Graph, Image, Node, Pass, code};

pub static OPACITY: Param =
    Param::number("opacity", "Opacity", Number::new(1.0, 0.0, 1.0), "How much of the step's result shows.");

/// In the kernel's order.
pub const MODES: &[&str] = &[
    "normal",
    "darken",
    "multiply",
    "color-burn",
    "lighten",
    "screen",
    "color-dodge",
    "add",
    "overlay",
    "soft-light",
    "hard-light",
    "difference",
    "exclusion",
    "subtract",
    "hue",
    "saturation",
    "color",
    "luminosity",
];

pub static BLEND: Param =
    Param::new("blend", "Blend", Kind::Choice(MODES), "How the step's result is combined with its input.");

/// Which of red, green, blue and alpha a step may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channels(pub [bool; 4]);

impl Channels {
    pub const ALL: Self = Self([true; 4]);
    const LETTERS: [char; 4] = ['r', 'g', 'b', 'a'];

    pub fn parse(text: &str) -> Result<Self, String> {
        let letters = text.to_ascii_lowercase();
        if !letters.chars().all(|letter| Self::LETTERS.contains(&letter)) {
            return Err(format!("channels must be letters of rgba, not {text:?}"));
        }
        Ok(Self(Self::LETTERS.map(|letter| letters.contains(letter))))
    }
}

impl std::fmt::Display for Channels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Self::LETTERS.iter().zip(self.0).filter(|(_, on)| *on).try_for_each(|(letter, _)| letter.fmt(f))
    }
}

/// `after` combined with `before` by one of [`BLEND`]'s modes. It keeps its own alpha.
pub fn blend_mode(graph: &mut Graph, before: Image, after: Image, mode: &str) -> Image {
    let (mode, first_whole) = (BLEND.position(mode), BLEND.position("hue"));
    if mode == 0 {
        return after;
    }
    let (function, mode) =
        if mode < first_whole { ("blend_channels", mode) } else { ("blend_colors", mode - first_whole) };
    let pass =
        Pass::point("blend mode", code!("shared/blend_modes"), function).including(code!("shared/light")).arg(mode);
    let before = graph.convert(before, Encoding::Encoded);
    graph.apply(after, Encoding::Encoded, pass.input(before).cost(1.5))
}

/// Mixes encoded values, whatever the filter works in, so that half opacity looks halfway for every filter.
pub fn blend(
    graph: &mut Graph,
    before: Image,
    after: Image,
    opacity: f64,
    channels: Channels,
    mask: Option<Node>,
) -> Image {
    if before == after || (opacity == 1.0 && channels == Channels::ALL && mask.is_none()) {
        return after;
    }
    let amount = channels.0.map(|on| if on { opacity as f32 } else { 0.0 });
    if amount == [0.0; 4] {
        return before;
    }
    if mask.is_some() {
        // So that editing the mask does not run the filter again.
        graph.keep(after);
    }
    let (before, after) = (graph.convert(before, Encoding::Encoded), graph.convert(after, Encoding::Encoded));
    let opaque = before.opaque && (after.opaque || amount[3] == 0.0);
    let pass = Pass::point("blend", code!("shared/blend"), if mask.is_some() { "blend_masked" } else { "blend" });
    let pass = mask.into_iter().fold(pass.input(before).input(after), Pass::input);
    graph.derive(Image { opaque, ..after }, pass.arg(amount))
}
