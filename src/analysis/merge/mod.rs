//! Works out from small copies of some photos how they merge: where each lies, and how bright it is.

mod bracket;
mod bundle;
mod equations;
mod evening;
mod features;
mod grey;
mod homography;
mod layout;
mod links;
mod overlay;
mod response;
mod seams;
mod sketch;
mod stack;
mod tracking;
mod views;

pub use bracket::plan_bracket;
pub use layout::Layout;
pub use seams::{Seams, find_seams};
pub use sketch::Sketch;
pub use stack::plan_stack;
pub use views::plan_views;

use crate::filters::merge::{Canvas, Merge};
use crate::plan::Rect;

#[derive(Clone)]
pub struct MergePlan {
    pub merge: Merge,
    /// All that there is to show, at the photos' own resolution.
    pub canvas: Canvas,
    /// The largest part of that which is covered.
    pub covered: Rect,
}

/// Why some photos make no picture together.
#[derive(Debug, PartialEq)]
pub enum Mismatch {
    /// These overlap none of the largest group that the others form. They are indices.
    Apart(Vec<usize>),
    /// The view is too wide for the projection that was asked for.
    TooWide,
}
