//! The last few decoded photos, so that the next one can be decoded ahead and the previous one is still there.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::document::resources::decode;
use crate::document::{PhotoStart, Resources, Subject};
use crate::io::{Stamp, stamp};
use crate::pipeline::Jobs;
use crate::plan::Picture;

const MOST: usize = 3;
/// Beyond this, only the newest is kept.
const MOST_BYTES: usize = 1 << 30;

#[derive(Default)]
struct Slot {
    /// Empty while a thread decodes the photo.
    picture: OnceLock<Result<Picture, String>>,
    /// Locked while a thread works it out.
    start: Mutex<Option<PhotoStart>>,
}

struct Kept {
    photo: PathBuf,
    stamp: Option<Stamp>,
    slot: Arc<Slot>,
}

/// The last used first.
#[derive(Clone, Default)]
pub struct RecentPhotos(Arc<Mutex<VecDeque<Kept>>>);

impl RecentPhotos {
    /// Decodes the photo, or waits for the thread that is doing so.
    pub fn get(&self, photo: &Path) -> Result<Picture, String> {
        self.slot_for(photo, stamp(photo)).picture.get_or_init(|| decode(photo)).clone()
    }

    /// The same, with its start. If the device fails, the photo opens all the same, and the canvas reports the failure.
    pub fn get_with_start(
        &self,
        photo: &Path,
        resources: &Resources,
        jobs: &Jobs,
    ) -> Result<(Picture, PhotoStart), String> {
        let slot = self.slot_for(photo, stamp(photo));
        let picture = slot.picture.get_or_init(|| decode(photo)).clone()?;
        let mut start = slot.start.lock().unwrap_or_else(PoisonError::into_inner);
        if start.is_none() {
            match PhotoStart::of(&Subject { picture: &picture, resources, jobs }) {
                Ok(found) => *start = Some(found),
                Err(error) => log::warn!("{} could not be measured: {error}", photo.display()),
            }
        }
        let start = start.clone().unwrap_or_else(|| PhotoStart::from_file(&picture));
        Ok((picture, start))
    }

    fn slot_for(&self, photo: &Path, stamp: Option<Stamp>) -> Arc<Slot> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let old = kept.iter().position(|old| old.photo == photo).and_then(|index| kept.remove(index));
        let slot = match old {
            Some(old) if old.stamp == stamp && !matches!(old.slot.picture.get(), Some(Err(_))) => old.slot,
            _ => Arc::default(),
        };
        kept.push_front(Kept { photo: photo.to_owned(), stamp, slot: slot.clone() });
        let pictures = kept.iter().filter_map(|kept| kept.slot.picture.get()?.as_ref().ok());
        let bytes: usize = pictures.map(|picture| picture.source.raster.samples.bytes().len()).sum();
        kept.truncate(if bytes > MOST_BYTES { 1 } else { MOST });
        slot
    }

    /// Whether its neighbours are likely to fit beside it.
    pub fn leaves_room(picture: &Picture) -> bool {
        picture.source.raster.samples.bytes().len() * MOST <= MOST_BYTES
    }
}
