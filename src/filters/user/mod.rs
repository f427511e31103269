//! The user's own kernels, from their source to their passes.

mod compiler_log;
mod header;
mod kernel;
mod reads;

pub use compiler_log::explain;
pub use kernel::UserKernel;
