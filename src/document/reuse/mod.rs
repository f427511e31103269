//! Takes an edit from one photo to others: copied steps, presets, and changes to many photos at once.

pub mod bulk;
mod clip;
mod looks;
pub mod presets;

pub use clip::Clip;
pub use looks::Look;
