//! Turns a picture back into sliders. The camera's look and Match share this.
//!
//! Filters are black boxes here: each guess is rendered small by the engine, and compared with the reference.

mod align;
mod controls;
mod lab;
mod linear_algebra;
mod pair;
mod resample;
mod solver;

pub use align::{Alignment, align};
pub use controls::{Control, Controls};
pub use lab::{Lab, is_monochrome};
pub use pair::Pair;
pub use resample::{Area, average, resample};
pub use solver::{Miss, Solver};
