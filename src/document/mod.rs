//! Photos and their edits: history, sidecars, folders, reuse and exports.

mod autosave;
pub mod batch;
pub mod bulk;
mod clip;
pub mod export;
mod folder;
mod history;
mod marks;
mod naming;
mod open;
mod originals;
mod pasted;
mod pictures;
mod places;
pub mod preferences;
pub mod presets;
mod sample;
mod shoot;
pub mod sidecar;
pub mod snapshots;
mod start;
mod storage;
pub mod test_strip;
#[cfg(test)]
mod tests;
pub mod thumbnail;

pub use autosave::{Autosave, Edits, SaveState};
pub use clip::Clip;
pub use folder::{file_name, photos_in, shoot_of};
pub use history::History;
pub use marks::{Mark, Marks};
pub use naming::Template;
pub use open::Document;
pub use originals::Originals;
pub use pasted::store_pasted;
pub use pictures::Pictures;
pub use places::Places;
pub use preferences::Preferences;
pub use sample::sample;
pub use shoot::{Photo, Pick, Shoot, Show};
pub use start::Start;
use start::decode;
