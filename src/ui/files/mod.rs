//! Asking for a path: with the system's dialog, or with the built-in picker where there is none.

mod chooser;
mod picker;
mod system_dialog;

pub use chooser::Chooser;
pub use system_dialog::SystemDialog;
