//! Looks at pixels once, and returns values for the recipe to store. Rendering never depends on this module.

mod auto_tone;
mod camera_look;
mod deepest;
mod fitting;
mod fringes;
mod glance;
mod matching;
pub mod merge;
mod neutral_spot;
mod plane;
mod removal;
mod selection;
#[cfg(test)]
mod tests;

pub use auto_tone::{Setting, auto_tone};
pub use camera_look::{WILDLY_UNLIKE, camera_look};
pub use deepest::deepest_pixel;
pub use fringes::measure_fringes;
pub use glance::Glance;
pub use matching::{Matched, Reference, match_to};
pub use neutral_spot::{Spot, SpotError};
pub use removal::find_patches;
pub use selection::{Click, Model, Prompt, Scene};
