//! Colour.

pub mod black_white;
mod gamut;
pub mod grading;
pub mod lut;
pub mod mixer;
pub mod oklab;
pub mod saturation;
pub mod vignette;
pub mod white_balance;

use super::{Context, Group, Values};
use crate::plan::{Encoding, Graph, Image, Pass};

pub static GROUP: Group = Group {
    title: "Colour",
    filters: &[
        &white_balance::FILTER,
        &saturation::FILTER,
        &mixer::FILTER,
        &grading::FILTER,
        &black_white::FILTER,
        &lut::FILTER,
        &vignette::FILTER,
    ],
};

/// Applies a point operation that goes to Oklab and back into the gamut, unless its settings are the defaults.
fn in_oklab(graph: &mut Graph, image: Image, values: &Values, context: &Context<'_>, pass: Pass) -> Image {
    if values.are_defaults() {
        return image;
    }
    graph.apply(image, Encoding::Linear, gamut::within_gamut(pass, values, context).cost(3.2))
}
