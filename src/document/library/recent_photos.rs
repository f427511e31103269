//! The last few decoded photos, so that the next one can be decoded ahead and the previous one is still there.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::document::resources::decode;
use crate::io::{Stamp, stamp};
use crate::plan::Picture;

const MOST: usize = 3;
/// Beyond this, only the newest is kept.
const MOST_BYTES: usize = 1 << 30;

/// Empty while a thread decodes the photo.
type Slot = Arc<OnceLock<Result<Picture, String>>>;

struct Kept {
    photo: PathBuf,
    stamp: Option<Stamp>,
    slot: Slot,
}

/// The last used first.
#[derive(Clone, Default)]
pub struct RecentPhotos(Arc<Mutex<VecDeque<Kept>>>);

impl RecentPhotos {
    /// Decodes the photo, or waits for the thread that is doing so.
    pub fn get(&self, photo: &Path) -> Result<Picture, String> {
        self.slot_for(photo, stamp(photo)).get_or_init(|| decode(photo)).clone()
    }

    fn slot_for(&self, photo: &Path, stamp: Option<Stamp>) -> Slot {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let old = kept.iter().position(|old| old.photo == photo).and_then(|index| kept.remove(index));
        let slot = match old {
            Some(old) if old.stamp == stamp && !matches!(old.slot.get(), Some(Err(_))) => old.slot,
            _ => Slot::default(),
        };
        kept.push_front(Kept { photo: photo.to_owned(), stamp, slot: slot.clone() });
        let pictures = kept.iter().filter_map(|kept| kept.slot.get()?.as_ref().ok());
        let bytes: usize = pictures.map(|picture| picture.source.raster.samples.bytes().len()).sum();
        kept.truncate(if bytes > MOST_BYTES { 1 } else { MOST });
        slot
    }

    /// Whether its neighbours are likely to fit beside it.
    pub fn leaves_room(picture: &Picture) -> bool {
        picture.source.raster.samples.bytes().len() * MOST <= MOST_BYTES
    }
}
