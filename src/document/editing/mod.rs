//! The open photo, its history, and the edit that it starts with.

pub mod answers;
mod document;
mod history;
mod lettering;
mod pasted;
mod photo_start;
mod preview_choice;
pub mod question;
mod removal;
mod sample;
mod start;
mod subject;
pub mod test_strip;

pub use document::Document;
pub use history::History;
pub use lettering::letter;
pub use pasted::store_pasted;
pub use photo_start::PhotoStart;
pub use sample::sample;
pub use start::{Base, Start};
pub use subject::Subject;
