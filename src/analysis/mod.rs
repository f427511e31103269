//! Looks at pixels once, and returns values for the recipe to store. Rendering never depends on this module.

mod auto_tone;
mod neutral_spot;

pub use auto_tone::{Setting, auto_tone};
pub use neutral_spot::{Spot, SpotError};
