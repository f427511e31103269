//! What the window remembers between starts.

mod display;
mod file;

pub use display::DisplayLoader;
pub use file::SettingsFile;
