//! The photos of a shoot, their marks and their thumbnails.

pub mod facts;
mod folder;
mod mark;
mod recent_photos;
mod shoot;
pub mod thumbnail;

pub use folder::{photos_in, shoot_of};
pub use mark::Mark;
pub use recent_photos::RecentPhotos;
pub use shoot::{Photo, Pick, Shoot, Show};
