//! What the window remembers between starts, and the profiles that the canvas is shown through.

mod display;
mod file;
mod proof;

pub use display::DisplayLoader;
pub use file::SettingsFile;
pub use proof::SoftProof;
