//! From edits to files, one at a time or as a batch.

mod batch;
mod gain_map;
mod job;
mod lanes;
mod naming;
mod originals;
#[cfg(test)]
mod tests;
pub mod timeline;

pub use batch::{Batch, BatchProgress};
pub use job::{DEFAULT_QUALITY, Error, ExportJob, Exported, MAX_LONG_EDGE, Options, check_recipe_target, check_target};
pub use naming::{Template, check_clashes};
pub use originals::Originals;
