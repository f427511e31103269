//! Takes an edit from one photo to others: copied steps, presets, and changes to many photos at once.

pub mod bulk;
mod bulk_change;
mod bulk_steps;
mod clip;
pub mod lightroom;
mod looks;
pub mod presets;
mod quick_edit;

pub use clip::Clip;
pub use looks::Look;
pub use quick_edit::QuickEdit;
