//! Text and shapes. Their places are stored in the photo, so they stay on their subject, and they are drawn upright.

mod paint;
pub mod shape;
pub mod text;

use super::{Group, Number};

pub static GROUP: Group = Group { title: "Text and shapes", filters: &[&text::FILTER, &shape::FILTER] };

/// A share of the photo's width or height. A border lies outside 0 to 1.
pub const fn place(default: f64) -> Number {
    Number::new(default, -2.0, 3.0).slider(0.0, 1.0)
}
