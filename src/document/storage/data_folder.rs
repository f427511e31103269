//! Edits that cannot lie beside their photos. They are filed by the photo's content, so they follow it through a copy or
//! a rename, and never attach to another photo at the same path.
//!
//! An edit is `edits/START/NAME.CONTENT.PLACE.SUPERSEDED.darkslide.json`. Each word but the name is a hash:
//!
//! - `START`, of the photo's length and first bytes, which rules most photos out without reading them;
//! - `CONTENT`, of the whole photo;
//! - `PLACE`, of its path, so that identical copies can have different edits. A file beside the edit spells it out;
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

/// What a photo is known by. It still serves when the photo has been moved, or its card pulled.
#[derive(Clone)]
pub struct PhotoIdentity {
    start: u64,
    content: u128,
    /// Without links.
    path: PathBuf,
    stamp: io::Stamp,
}

impl PhotoIdentity {
    /// It reads the whole photo.
    pub fn of(photo: &Path) -> Option<Self> {
        let stamp = io::stamp(photo)?;
        let start = hash_of_start(photo)?;
        let mut file = File::open(photo).ok()?;
        let mut hasher = Xxh3::new();
        let mut buffer = vec![0; 1 << 20];
        loop {
            match file.read(&mut buffer).ok()? {
                0 => return Some(Self { start, content: hasher.digest128(), path: photo.canonicalize().ok()?, stamp }),
                count => hasher.update(&buffer[..count]),
            }
        }
    }

    /// Whether the file at its path looks like the same one still.
    pub fn is_current(&self) -> bool {
        io::stamp(&self.path) == Some(self.stamp)
    }

    fn place(&self) -> Hash {
        xxh3_64(self.path.as_os_str().as_encoded_bytes())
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

/// One such file, and what its name says.
#[derive(Clone, PartialEq)]
pub struct FiledEdit {
    pub file: PathBuf,
    content: u128,
    place: Hash,
    pub superseded: Option<Hash>,
}

impl FiledEdit {
    /// Makes room for the photo's edit. The photo's name is in the file's for whoever looks for it by hand.
    pub fn prepare(edits: &Path, photo: &PhotoIdentity, superseded: Option<Hash>) -> Self {
        let name: String = file_name(&photo.path).chars().take(32).collect();
        let (content, place) = (photo.content, photo.place());
        let last_word = superseded.map_or(NONE.to_owned(), |hash| format!("{hash:016x}"));
        let folder = shelf(edits, photo.start);
        let file = folder.join(format!("{name}.{content:032x}.{place:016x}.{last_word}{SUFFIX}"));
        let edit = Self { file, content, place, superseded };
        // If these fail, so does the edit's own write, which says why.
        std::fs::create_dir_all(folder).ok();
        if !edit.path_note().exists() {
            io::write_file(&edit.path_note(), photo.path.to_string_lossy().as_bytes(), false).ok();
        }
        edit
    }

    fn from_name(file: PathBuf) -> Option<Self> {
        let name = file_name(&file);
        let mut words = name.strip_suffix(SUFFIX)?.rsplit('.');
        let superseded = Hash::from_str_radix(words.next()?, 16).ok();
        let place = Hash::from_str_radix(words.next()?, 16).ok()?;
        let content = u128::from_str_radix(words.next()?, 16).ok()?;
        Some(Self { file, content, place, superseded })
    }

    /// The file that holds the path of the photo that was edited.
    pub fn path_note(&self) -> PathBuf {
        self.file.with_extension("path")
    }

    pub fn was_made_at(&self, photo: &PhotoIdentity) -> bool {
        self.place == photo.place()
    }

    /// Whether there is still a photo where this edit was made. If not, the photo has moved, or its card is mounted
    /// elsewhere or not at all.
    pub fn has_its_photo(&self) -> bool {
        std::fs::read_to_string(self.path_note()).is_ok_and(|path| Path::new(&path).exists())
    }
}

/// The edit that counts instead of the photo's sidecar, whose hash is `sidecar`. Of several, it is the one that was made
/// at this path, or else the newest.
pub fn find(edits: &Path, photo: &Path, sidecar: Option<Hash>) -> Option<FiledEdit> {
    let listing = shelf(edits, hash_of_start(photo)?).read_dir().ok()?;
    let photo = PhotoIdentity::of(photo)?;
    listing
        .flatten()
        .filter_map(|entry| FiledEdit::from_name(entry.path()))
        .filter(|edit| edit.content == photo.content && (sidecar.is_none() || edit.superseded == sidecar))
        .max_by_key(|edit| (edit.was_made_at(&photo), edit.file.metadata().and_then(|file| file.modified()).ok()))
}
