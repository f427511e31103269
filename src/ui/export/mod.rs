//! Exporting from the window: the dialog, and the exports that run in the background.

mod batch;
mod dialog;
mod finishing;
mod options;
mod preview;
mod progress;
mod running;
mod sets;

pub use dialog::{ExportDialog, ExportView};
pub use progress::ExportProgress;
pub use running::Exports;
