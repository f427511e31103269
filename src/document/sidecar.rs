//! The file that holds a photo's edit: beside the photo, or where that cannot be written, in the user's data folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::Places;
use crate::io;
use crate::recipe::Recipe;

pub fn path(photo: &Path) -> PathBuf {
    photo.with_added_extension("darkslide.json")
}

/// The photo's length is part of the name, because the next memory card has other photos at the same paths.
fn stand_in(photo: &Path, places: &Places) -> Option<PathBuf> {
    let (folder, whole) = (places.edits()?, photo.canonicalize().ok()?);
    let identity = [whole.as_os_str().as_encoded_bytes(), &whole.metadata().ok()?.len().to_le_bytes()].concat();
    Some(path(&folder.join(format!("{:032x}", xxh3_128(&identity)))))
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
}

impl Known {
    pub fn is_elsewhere(self) -> bool {
        self.stand_in.is_some()
    }
}

pub fn find(photo: &Path, places: &Places) -> Result<Option<Recipe>, String> {
    Ok(load(photo, places)?.map(|(recipe, _)| recipe))
}

/// A stand-in comes first: it exists only while the last write beside the photo has failed.
pub(super) fn load(photo: &Path, places: &Places) -> Result<Option<(Recipe, Known)>, String> {
    let has_stand_ins = places.edits().is_some_and(|folder| folder.exists());
    if let Some(file) = has_stand_ins.then(|| stand_in(photo, places)).flatten().filter(|file| file.exists()) {
        let Stored { recipe, bytes } = read_recipe(&file)?;
        return Ok(Some((recipe, Known { beside: None, stand_in: Some(xxh3_128(&bytes)) })));
    }
    let file = path(photo);
    let stored = file.exists().then(|| read_recipe(&file)).transpose()?;
    Ok(stored.map(|Stored { recipe, bytes }| (recipe, Known { beside: Some(xxh3_128(&bytes)), stand_in: None })))
}

/// Returns why the edit went to the data folder, if it did.
pub(super) fn store(
    photo: &Path,
    recipe: &Recipe,
    places: &Places,
    known: &mut Known,
    notices: &mut Vec<String>,
) -> Result<Option<String>, String> {
    let stand_in = stand_in(photo, places);
    match (write(&path(photo), recipe, &mut known.beside, notices), stand_in) {
        (Ok(()), None) => Ok(None),
        (Ok(()), Some(file)) => {
            if keep_foreign(&file, &[], &mut known.stand_in, notices)? {
                std::fs::remove_file(&file).map_err(|error| format!("cannot remove {}: {error}", file.display()))?;
            }
            known.stand_in = None;
            Ok(None)
        }
        (Err(problem), None) => Err(problem),
        (Err(problem), Some(file)) => {
            // If this fails, so does the write, which says why.
            std::fs::create_dir_all(folder(&file)).ok();
            write(&file, recipe, &mut known.stand_in, notices).map_err(|second| format!("{problem}; {second}"))?;
            Ok(Some(problem))
        }
    }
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
        let backup = super::export::unused_path(folder(file), file.file_name().unwrap_or_default(), "bak");
        io::write_file(&backup, &found, false).map_err(|error| error.to_string())?;
        notices.push(format!("The sidecar held another edit. That one is kept as {}.", backup.display()));
        *known = Some(xxh3_128(&found));
    }
    Ok(true)
}
