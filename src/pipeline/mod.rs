//! Runs plans: one fair queue of jobs over one cache, with tiles, drafts and timings.
//!
//! [`Engine::render`] is the only way from an edit to pixels. The preview, the export and the benchmark all call it.

mod bands;
mod buffers;
mod client;
mod compose;
mod edit;
mod engine;
mod execute;
mod export;
pub mod guard;
mod keep;
mod kernel_check;
mod launch;
mod measure;
mod pace;
mod preview;
mod programs;
mod queue;
mod recorder;
mod recovery;
mod render;
mod run;
mod schedule;
mod self_test;
mod spill;
mod store;
#[cfg(test)]
mod tests;
mod tiles;
mod timings;
mod transfers;
mod transit;
pub mod warm_up;

pub use edit::Edit;
pub use engine::{Engine, Settings};
pub use export::Export;
pub use kernel_check::Verdict;
pub use measure::{Histogram, PixelAfter, SmallPicture, level_within};
pub use preview::{Frame, Overlay, View, ViewRequest, Zoom};
pub use queue::{Jobs, Message, Priority, RenderQueue, Shown};
pub use render::Watch;
pub use self_test::{Check, Extent, self_test};
pub use timings::{Launch, Row, RowKind, Timings, percentile, trace};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Device(#[from] crate::gpu::Error),
    #[error("{0}")]
    Recipe(String),
    #[error("this edit cannot be computed in {} MiB of device memory. Raise --memory, or lower a radius", .0 >> 20)]
    Budget(usize),
    /// A compiled kernel allows only work-groups of this size, so the plan must be made again.
    #[error("the device cannot run a kernel's work-groups, which it limits to {0} items")]
    GroupLimit(usize),
    /// Another job emptied the cache while this render was paused. [`Engine::render`] starts the tile again.
    #[error("the cache was emptied during the render")]
    CacheLost,
    #[error("cancelled")]
    Interrupted,
    #[error("the renderer stopped unexpectedly. The edits are safe; restart Darkslide")]
    Stopped,
}
