//! Exporting from the window: the dialog, and the exports that run in the background.

mod batch;
mod dialog;
mod options;
mod progress;
mod running;

pub use dialog::ExportDialog;
pub use progress::ExportProgress;
pub use running::Exports;
