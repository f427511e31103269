//! Sidecars on disk, and the thread that keeps them current.

mod autosave;
mod backup;
mod data_folder;
mod error;
mod filed_by_path;
mod files;
mod location;
pub mod sidecar;

pub use autosave::{Autosave, Edits, SaveState};
pub use backup::back_up_if_older;
