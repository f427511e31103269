//! The photos of a shoot: what is known of them, their marks, their thumbnails, and moving their files.

pub mod bursts;
pub mod catalog;
pub mod facts;
mod folder;
mod mark;
pub mod moving;
mod photo;
mod recent_photos;
mod search;
mod shoot;
pub mod thumbnail;

pub use folder::{BATCH_FOLDER, FolderWatch, ShootFolder, folders_under, is_pair, photos_in, photos_under, shoot_of};
pub use mark::{Label, Mark, Marks, parse_keywords};
pub use photo::{Photo, PhotoId};
pub use recent_photos::RecentPhotos;
pub use search::{Order, Search, Show};
pub use shoot::{Pick, Shoot};
