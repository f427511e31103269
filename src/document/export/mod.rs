//! From edits to files, one at a time or as a batch.

mod batch;
mod finishing;
mod gain_map;
mod job;
mod lanes;
mod naming;
mod options;
mod originals;
mod receipt;
#[cfg(test)]
mod tests;
pub mod timeline;

pub use batch::{Batch, BatchProgress, Candidate, OpenedPhoto};
pub use finishing::{Corner, Sharpening, Watermark};
pub use job::{Error, ExportJob, Exported, check_recipe_target, check_target};
pub use naming::{Naming, Template, check_clashes};
pub use options::{DEFAULT_QUALITY, MAX_DPI, MAX_LONG_EDGE, Options};
pub use originals::Originals;
pub use receipt::{Receipt, Standing};
