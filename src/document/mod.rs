//! Photos and their edits. Only this layer touches the user's folders.
//!
//! | Folder | Its job |
//! |---|---|
//! | `editing` | The open photo, its history, and the edit that it starts with |
//! | `library` | The photos of a shoot, their marks and their thumbnails |
//! | `reuse` | Copied steps, presets, and changes to many photos |
//! | `lenses` | Lens profiles: where the data is, and which profile a photo gets |
//! | `selection` | The selection model: its download, and the photos that it has looked at |
//! | `merge` | One new photo from a bracket, a focus stack or the views of a panorama |
//! | `export` | From edits to files |
//! | `storage` | Sidecars on disk, and the thread that keeps them current |
//! | `resources` | What recipes name: lookup tables, second images, fonts and users' kernels |

mod editing;
pub mod export;
pub mod lenses;
mod library;
pub mod merge;
mod paths;
pub mod preferences;
mod resources;
mod reuse;
pub mod selection;
mod storage;
#[cfg(test)]
mod tests;
mod user_dirs;

pub use editing::{
    Base, Document, History, PhotoStart, Start, Subject, answers, question, sample, store_pasted, test_strip,
};
pub use library::{
    BATCH_FOLDER, FolderWatch, Label, Mark, Marks, Order, Photo, PhotoId, Pick, RecentPhotos, Search, Shoot,
    ShootFolder, Show, bursts, catalog, facts, is_pair, moving, parse_keywords, photos_in, photos_under, shoot_of,
    thumbnail,
};
pub use paths::{file_name, unused_path};
pub use preferences::Preferences;
pub use resources::{PendingEdit, Resources, decode, kernel_files_in, read_kernel_source};
pub use reuse::{Clip, Look, QuickEdit, bulk, lightroom, presets};
pub use storage::{Autosave, Edits, SaveState, sidecar};
pub use user_dirs::UserDirs;
