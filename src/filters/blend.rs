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
        for (letter, is_on) in Self::LETTERS.into_iter().zip(self.0) {
            if is_on {
                write!(f, "{letter}")?;
            }
        }
        Ok(())
    }
}

/// `after` combined with `before` by one of [`BLEND`]'s modes. It keeps its own alpha.
pub fn blend_mode(graph: &mut Graph, before: Image, after: Image, mode: &str) -> Image {
    let mode = BLEND.position(mode);
    if mode == 0 {
        return after;
    }
    // The modes before hue treat each channel alone. The rest have a function of their own, which counts from 0.
    let hue = BLEND.position("hue");
    let (function, mode) = if mode < hue { ("blend_channels", mode) } else { ("blend_colors", mode - hue) };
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
    if mask.is_some_and(|weights| !graph.depends_on(after, weights)) {
        // So that editing the mask does not run the filter again.
        graph.keep(after);
    }
    let before = graph.convert(before, Encoding::Encoded);
    let after = graph.convert(after, Encoding::Encoded);
    let opaque = before.opaque && (after.opaque || amount[3] == 0.0);
    let pass = |function| Pass::point("blend", code!("shared/blend"), function).input(before).input(after);
    let pass = match mask {
        Some(weights) => pass("blend_masked").input(weights),
        None => pass("blend"),
    };
    graph.derive(Image { opaque, ..after }, pass.arg(amount))
}
