//! Edits that cannot lie beside their photos. They are filed by the photo's content, so they follow it through a copy or
//! a rename, and never attach to another photo at the same path.
//!
//! An edit is `edits/START/NAME.CONTENT.PLACE.SUPERSEDED.darkslide.json`. Each word but the name is a hash:
//!
//! - `START`, of the photo's length and first bytes, which rules most photos out without reading them;
//! - `CONTENT`, of the whole photo;
//! - `PLACE`, of its path, so that identical copies can have different edits. It is `none` if the photo had gone;
//! - `SUPERSEDED`, of the sidecar that could not be replaced, or `none`. A copy with another sidecar keeps its own edit.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::location::{Hash, SUFFIX};
use crate::document::paths::file_name;
use crate::io;

const START_BYTES: u64 = 64 << 10;
const NONE: &str = "none";

/// What a photo is known by, wherever it lies and whatever it is called.
#[derive(Clone, Copy, PartialEq)]
pub struct ContentId {
    start: u64,
    whole: u128,
}

impl ContentId {
    pub fn of(photo: &Path) -> Option<Self> {
        let start = hash_of_start(photo)?;
        let mut file = File::open(photo).ok()?;
        let mut hasher = Xxh3::new();
        let mut buffer = vec![0; 1 << 20];
        loop {
            match file.read(&mut buffer).ok()? {
                0 => return Some(Self { start, whole: hasher.digest128() }),
                count => hasher.update(&buffer[..count]),
            }
        }
    }
}

/// `None` for a pipe, which can be read only once.
fn hash_of_start(photo: &Path) -> Option<u64> {
    let length = photo.metadata().ok().filter(|file| file.is_file())?.len();
    let mut bytes = length.to_le_bytes().to_vec();
    File::open(photo).ok()?.take(START_BYTES).read_to_end(&mut bytes).ok()?;
    Some(xxh3_64(&bytes))
}

fn shelf(edits: &Path, start: u64) -> PathBuf {
    edits.join(format!("{start:016x}"))
}

fn place_of(photo: &Path) -> Option<Hash> {
    Some(xxh3_64(photo.canonicalize().ok()?.as_os_str().as_encoded_bytes()))
}

/// One such file, and what its name says.
#[derive(Clone, PartialEq)]
pub struct FiledEdit {
    pub file: PathBuf,
    content: u128,
    place: Option<Hash>,
    pub superseded: Option<Hash>,
}

impl FiledEdit {
    /// Where the edit of `photo` goes. The photo's name is there for whoever looks for it by hand.
    pub fn new(edits: &Path, photo: &Path, content: ContentId, superseded: Option<Hash>) -> Self {
        let name: String = file_name(photo).chars().take(32).collect();
        let place = place_of(photo);
        let word = |hash: Option<Hash>| hash.map_or(NONE.to_owned(), |hash| format!("{hash:016x}"));
        let name = format!("{name}.{:032x}.{}.{}{SUFFIX}", content.whole, word(place), word(superseded));
        Self { file: shelf(edits, content.start).join(name), content: content.whole, place, superseded }
    }

    fn from_name(file: PathBuf) -> Option<Self> {
        let name = file_name(&file);
        let mut words = name.strip_suffix(SUFFIX)?.rsplit('.');
        let superseded = Hash::from_str_radix(words.next()?, 16).ok();
        let place = Hash::from_str_radix(words.next()?, 16).ok();
        let content = u128::from_str_radix(words.next()?, 16).ok()?;
        Some(Self { file, content, place, superseded })
    }

    /// Whether a copy of the photo elsewhere, such as on a memory card, still relies on this edit.
    pub fn serves_another_copy(&self, photo: &Path) -> bool {
        self.place.is_some() && self.place != place_of(photo)
    }
}

/// The edit that counts instead of the photo's sidecar, whose hash is `sidecar`. Of several, it is the one that was made
/// at this path, or else the newest.
pub fn find(edits: &Path, photo: &Path, sidecar: Option<Hash>) -> Option<FiledEdit> {
    let listing = shelf(edits, hash_of_start(photo)?).read_dir().ok()?;
    let content = ContentId::of(photo)?;
    let place = place_of(photo);
    listing
        .flatten()
        .filter_map(|entry| FiledEdit::from_name(entry.path()))
        .filter(|edit| edit.content == content.whole && (sidecar.is_none() || edit.superseded == sidecar))
        .max_by_key(|edit| (edit.place == place, io::stamp(&edit.file).map(|(_, written)| written)))
}
