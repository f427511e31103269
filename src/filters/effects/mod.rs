//! The classic operations of image processing.

mod canny;
pub mod composite;
mod contrast_stretch;
mod convolve;
mod equalize;
mod function;
mod luma_levels;
mod modulate;
mod noise;
mod second;
mod shuffle;
mod sigmoid_contrast;
mod value_invert;

use super::Group;
use crate::plan::{Graph, Node, Reach};

pub static GROUP: Group = Group {
    title: "Effects",
    filters: &[
        &canny::FILTER,
        &value_invert::FILTER,
        &shuffle::FILTER,
        &composite::FILTER,
        &convolve::FILTER,
        &equalize::FILTER,
        &contrast_stretch::FILTER,
        &sigmoid_contrast::FILTER,
        &modulate::FILTER,
        &function::FILTER,
        &noise::FILTER,
    ],
};

/// Each pixel reads all of a small input, and unlike with [`Reach::WHOLE`] the pass can still be cut into tiles.
fn lookup(graph: &Graph, table: Node) -> Reach {
    let all = graph.size(table).rect();
    Reach::mapped(move |_| all)
}
