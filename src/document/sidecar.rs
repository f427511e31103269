//! The file that holds a photo's edit: beside the photo, or where that cannot be written, in the user's data folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use xxhash_rust::xxh3::xxh3_128;

use super::Places;
use crate::io;
use crate::recipe::Recipe;

pub fn path(photo: &Path) -> PathBuf {
    photo.with_added_extension("darkslide.json")
}

/// Whether the file has a sidecar's name, or is a link to one that has.
pub fn is_sidecar(file: &Path) -> bool {
    let is_named_so = |file: &Path| super::file_name(file).to_lowercase().ends_with(".darkslide.json");
    is_named_so(file) || file.canonicalize().is_ok_and(|real| is_named_so(&real))
}

/// Whether anything is stored for the photo, readable or not.
pub fn exists(photo: &Path, places: &Places) -> bool {
    let real = photo.canonicalize().unwrap_or_else(|_| photo.to_owned());
    [photo, &real].iter().any(|photo| path(photo).is_symlink() || !matches!(find(photo, places), Ok(None)))
}

/// Copies the file to a name that is free, and returns that.
pub fn back_up(file: &Path, bytes: &[u8]) -> Result<PathBuf, String> {
    let backup = super::export::unused_path(folder(file), file.file_name().unwrap_or_default(), "bak");
    io::write_file(&backup, bytes, false).map_err(|error| error.to_string())?;
    Ok(backup)
}

/// In the data folder. The photo's name is there for whoever looks for its edit by hand.
fn named(photo: &Path, places: &Places, identity: u128) -> Option<PathBuf> {
    let name: String = super::file_name(photo).chars().take(40).collect();
    Some(path(&places.edits()?.join(format!("{name}-{identity:032x}"))))
}

/// For a folder that cannot be written. The photo's length is part of the name, because the next memory card has other
/// photos at the same paths.
fn stand_in(photo: &Path, places: &Places) -> Option<PathBuf> {
    let whole = photo.canonicalize().ok()?;
    let identity = [whole.as_os_str().as_encoded_bytes(), &whole.metadata().ok()?.len().to_le_bytes()].concat();
    named(&whole, places, xxh3_128(&identity))
}

/// What a photo is known by wherever it moves: its length, and the second when it was written.
fn fingerprint(photo: &Path) -> Option<u128> {
    let (length, written) = io::stamp(photo)?;
    Some(u128::from(length) << 64 | u128::from(written?.duration_since(UNIX_EPOCH).ok()?.as_secs()))
}

pub struct Stored {
    pub recipe: Recipe,
    bytes: Vec<u8>,
}

pub(super) fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

pub fn read_recipe(file: &Path) -> Result<Stored, String> {
    let failed = |problem: String| format!("cannot read the recipe {}: {problem}", file.display());
    let bytes = std::fs::read(file).map_err(|error| failed(error.to_string()))?;
    Ok(Stored { recipe: Recipe::from_json(&bytes, folder(file)).map_err(failed)?, bytes })
}

pub fn recipe_bytes(recipe: &Recipe, file: &Path) -> Vec<u8> {
    recipe.to_json(folder(file))
}

/// The hashes of the files that an edit came from or went to. Anything else found in their place is kept.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Known {
    beside: Option<u128>,
    stand_in: Option<u128>,
    /// The stand-in for a photo that has gone, which is named for the fingerprint that the photo had.
    stray: Option<u128>,
    fingerprint: Option<u128>,
}

impl Known {
    /// The fingerprint is taken now, while the photo is there.
    pub fn new(photo: &Path) -> Self {
        Self { fingerprint: fingerprint(photo), ..Self::default() }
    }

    /// So that the next write keeps whatever it finds.
    pub fn forgotten(self) -> Self {
        Self { fingerprint: self.fingerprint, ..Self::default() }
    }

    pub fn is_elsewhere(self) -> bool {
        self.stand_in.or(self.stray).is_some()
    }
}

pub fn find(photo: &Path, places: &Places) -> Result<Option<Recipe>, String> {
    load(photo, places, &mut Known::default())
}

/// A stand-in comes first: it exists only while the last write has failed or found the photo gone.
pub(super) fn load(photo: &Path, places: &Places, known: &mut Known) -> Result<Option<Recipe>, String> {
    let (mut file, mut hash) = (path(photo), &mut known.beside);
    if places.edits().is_some_and(|folder| folder.exists()) {
        if let Some(stand_in) = stand_in(photo, places).filter(|file| file.exists()) {
            (file, hash) = (stand_in, &mut known.stand_in);
        }
        // A copy of the photo has its fingerprint too, and may have a later edit of its own.
        let written = |file: &Path| io::stamp(file).map(|(_, written)| written);
        let stray = fingerprint(photo).and_then(|identity| named(photo, places, identity));
        if let Some(stray) = stray.filter(|stray| stray.exists() && written(stray) >= written(&file)) {
            (file, hash) = (stray, &mut known.stray);
        }
    }
    let stored = file.exists().then(|| read_recipe(&file)).transpose()?;
    *hash = stored.as_ref().map(|stored| xxh3_128(&stored.bytes));
    Ok(stored.map(|stored| stored.recipe))
}

/// Returns why the edit went to the data folder, if it did.
pub(super) fn store(
    photo: &Path,
    recipe: &Recipe,
    places: &Places,
    known: &mut Known,
    notices: &mut Vec<String>,
) -> Result<Option<String>, String> {
    let (stand_in, stray) = (stand_in(photo, places), known.fingerprint.and_then(|print| named(photo, places, print)));
    let problem = write(&path(photo), recipe, &mut known.beside, notices).err();
    // A sidecar without its photo may never be read again, even if it could be written.
    let is_gone = stand_in.is_none();
    let (elsewhere, hash) = if is_gone { (&stray, &mut known.stray) } else { (&stand_in, &mut known.stand_in) };
    let second = elsewhere.as_ref().filter(|_| is_gone || problem.is_some()).map(|file| {
        // If this fails, so does the write, which says why.
        std::fs::create_dir_all(folder(file)).ok();
        write(file, recipe, hash, notices)
    });
    match (&problem, second) {
        (Some(problem), None) => return Err(problem.clone()),
        (Some(problem), Some(Err(second))) => return Err(format!("{problem}; {second}")),
        _ => {}
    }
    if !is_gone && known.stray.is_some() {
        retire(stray, &mut known.stray, notices)?;
    }
    if problem.is_none() {
        retire(stand_in, &mut known.stand_in, notices)?;
    }
    Ok(problem)
}

/// Removes a stand-in whose edit has moved on.
fn retire(file: Option<PathBuf>, known: &mut Option<u128>, notices: &mut Vec<String>) -> Result<(), String> {
    let Some(file) = file else { return Ok(()) };
    if keep_foreign(&file, &[], known, notices)? {
        std::fs::remove_file(&file).map_err(|error| format!("cannot remove {}: {error}", file.display()))?;
    }
    *known = None;
    Ok(())
}

fn write(file: &Path, recipe: &Recipe, known: &mut Option<u128>, notices: &mut Vec<String>) -> Result<(), String> {
    // Keeps another window from writing between the look and the write, where the system can lock a folder.
    let _lock = std::fs::File::open(folder(file)).ok().filter(|folder| (0..50).any(|_| try_lock(folder)));
    let bytes = recipe_bytes(recipe, file);
    keep_foreign(file, &bytes, known, notices)?;
    io::write_file(file, &bytes, true).map_err(|error| error.to_string())?;
    *known = Some(xxh3_128(&bytes));
    Ok(())
}

/// False if it is worth another try. A stopped process may hold the lock for ever, so nothing blocks on it.
fn try_lock(folder: &std::fs::File) -> bool {
    let is_taken = matches!(folder.try_lock(), Err(std::fs::TryLockError::WouldBlock));
    if is_taken {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    !is_taken
}

/// Copies a file that is damaged, from a newer version, or another window's. Returns whether there is a file at all.
fn keep_foreign(file: &Path, new: &[u8], known: &mut Option<u128>, notices: &mut Vec<String>) -> Result<bool, String> {
    let found = match std::fs::read(file) {
        Ok(found) => found,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(false),
        Err(error) => return Err(format!("{}: {error}", file.display())),
    };
    if Some(xxh3_128(&found)) != *known && found != new {
        let backup = back_up(file, &found)?;
        notices.push(format!("The sidecar held another edit. That one is kept as {}.", backup.display()));
        *known = Some(xxh3_128(&found));
    }
    Ok(true)
}
