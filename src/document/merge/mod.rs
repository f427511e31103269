//! Makes one new photo of several: a bracket, a focus stack, or the views of a panorama.

mod frames;
mod planned;
mod ragged_edge;
mod result;
mod start;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use frames::Frames;
pub use planned::Planned;
pub use result::{Merged, Target};

use super::{Resources, UserDirs};
pub use crate::filters::merge::Projection;
use crate::pipeline::{self, Jobs};

const MOST_PHOTOS: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Hdr,
    Focus,
    Panorama,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Hdr, Self::Focus, Self::Panorama];

    /// As on the command line, and in the result's file name.
    pub fn name(self) -> &'static str {
        ["hdr", "focus", "panorama"][self as usize]
    }
}

/// What becomes of the parts that not all photos cover, or in a panorama none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Edges {
    #[default]
    Crop,
    Keep,
    /// A panorama's are filled as `remove` fills a hole.
    Fill,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cancelled. Nothing was written")]
    Cancelled,
    #[error("{0}")]
    Failed(String),
}

impl From<String> for Error {
    fn from(problem: String) -> Self {
        Self::Failed(problem)
    }
}

impl From<pipeline::Error> for Error {
    fn from(error: pipeline::Error) -> Self {
        match error {
            pipeline::Error::Interrupted => Self::Cancelled,
            error => Self::Failed(error.to_string()),
        }
    }
}

/// What a merge works with. All that takes one waits for the disk and the device.
#[derive(Clone)]
pub struct Means {
    pub resources: Resources,
    pub user_dirs: UserDirs,
    pub jobs: Jobs,
    pub cancel: Arc<AtomicBool>,
    pub report: Arc<Report>,
}

/// Hears what is being done, and the share of that which is done.
pub type Report = dyn Fn(&'static str, f32) + Send + Sync;
