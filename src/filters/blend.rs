//! The opacity and channel mask that every step has.

use super::{Number, Param};
use crate::plan::{Encoding, Graph, Image, Pass, code};

pub static OPACITY: Param =
    Param::number("opacity", "Opacity", Number::new(1.0, 0.0, 1.0), "How much of the step's result shows.");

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

/// Mixes encoded values, whatever the filter works in, so that half opacity looks halfway for every filter.
pub fn blend(graph: &mut Graph, before: Image, after: Image, opacity: f64, channels: Channels) -> Image {
    if before == after || (opacity == 1.0 && channels == Channels::ALL) {
        return after;
    }
    let amount = channels.0.map(|on| if on { opacity as f32 } else { 0.0 });
    if amount == [0.0; 4] {
        return before;
    }
    let (before, after) = (graph.convert(before, Encoding::Encoded), graph.convert(after, Encoding::Encoded));
    let opaque = before.opaque && (after.opaque || amount[3] == 0.0);
    let pass = Pass::point("blend", code!("blend"), "blend").input(before).input(after).arg(amount);
    graph.derive(Image { opaque, ..after }, pass)
}
