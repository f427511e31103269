//! The last few decoded photos, so that the next one can be decoded ahead and the previous one is still there.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::io::{Stamp, stamp};
use crate::plan::Picture;

const MOST: usize = 3;
/// Beyond this, only the newest is kept.
const MOST_BYTES: usize = 1 << 30;

type Slot = Arc<OnceLock<Result<Picture, String>>>;
type Kept = (PathBuf, Option<Stamp>, Slot);

#[derive(Clone, Default)]
pub struct Pictures(Arc<Mutex<VecDeque<Kept>>>);

impl Pictures {
    /// Decodes the photo, or waits for the thread that is doing so.
    pub fn get(&self, photo: &Path) -> Result<Picture, String> {
        let stamp = stamp(photo);
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let old = kept.iter().position(|(path, ..)| path == photo).and_then(|index| kept.remove(index));
        let old = old.filter(|(_, then, slot)| *then == stamp && !matches!(slot.get(), Some(Err(_))));
        let slot = old.map(|(.., slot)| slot).unwrap_or_default();
        kept.push_front((photo.to_owned(), stamp, Arc::clone(&slot)));
        let pictures = kept.iter().filter_map(|(.., slot)| slot.get()?.as_ref().ok());
        let bytes: usize = pictures.map(|picture| picture.source.raster.samples.bytes().len()).sum();
        kept.truncate(if bytes > MOST_BYTES { 1 } else { MOST });
        drop(kept);
        slot.get_or_init(|| super::decode(photo)).clone()
    }

    /// Whether its neighbours are likely to fit beside it.
    pub fn leaves_room(picture: &Picture) -> bool {
        picture.source.raster.samples.bytes().len() * MOST <= MOST_BYTES
    }
}
