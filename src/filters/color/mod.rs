//! Colour.

pub mod black_white;
pub mod grading;
pub mod lut;
pub mod mixer;
pub mod saturation;
pub mod vignette;
pub mod white_balance;

use super::Group;
use super::Values;
use crate::plan::{Encoding, Graph, Image, Pass, code};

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

/// Applies a point operation that goes to Oklab and back, unless its settings are the defaults.
fn in_oklab(graph: &mut Graph, image: Image, values: &Values, pass: Pass) -> Image {
    let pass = pass
        .including(code!("shared/oklab"))
        .including(code!("shared/light"))
        .including(code!("shared/color"))
        .cost(2.5);
    if values.are_defaults() { image } else { graph.apply(image, Encoding::Linear, pass) }
}
