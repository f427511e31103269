//! Turns a picture back into sliders. The camera's look and Match share this.
//!
//! Filters are black boxes here: each guess is rendered small by the engine, and compared with the reference.

mod align;
mod comparison;
mod controls;
mod lab;
mod linear_algebra;
mod monochrome;
mod resample;
mod solver;

pub use align::{Alignment, align};
pub use comparison::Comparison;
pub use controls::{Control, Controls};
pub use lab::Lab;
pub use monochrome::{has_lost_color, is_monochrome};
pub use resample::{Area, average, resample};
pub use solver::{Residual, Solver, mean_length};
