//! Runs plans: the cache, tiles, drafts, the render thread and timings.
//!
//! [`Engine::render`] is the only way from an edit to pixels. The preview, the export and the benchmark all call it.

mod auto;
mod engine;
mod execute;
pub mod guard;
mod kernel_check;
mod measure;
mod pace;
mod preview;
mod programs;
mod render;
mod renderer;
mod schedule;
mod self_test;
mod store;
#[cfg(test)]
mod tests;
mod tiles;
mod timings;

pub use engine::{Engine, Settings};
pub use kernel_check::Verdict;
pub use measure::Histogram;
pub use preview::{Frame, Overlay, View, ViewRequest, Zoom};
pub use render::{Edit, Export, Watch};
pub use renderer::{Errands, Message, Renderer, Shown};
pub use self_test::{Check, self_test};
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
    #[error("cancelled")]
    Interrupted,
    #[error("the renderer stopped unexpectedly. The edits are safe; restart Darkslide")]
    Stopped,
}
