//! The widgets that edit one parameter's value. Each takes the value and returns the new one.

pub mod curve;
pub mod matrix;
pub mod slider;
mod typed;
