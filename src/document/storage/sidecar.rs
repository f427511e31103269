//! Reads a photo's sidecar, and reads and writes recipe files that the user names.

use std::path::{Path, PathBuf};

use super::backup::{back_up, back_up_if_older};
use super::error::Error;
use super::filed_by_path;
use super::files::{Found, SidecarFiles};
pub use super::location::{is_sidecar, sidecar_path as path};
use super::location::{read, read_if_there};
use crate::document::UserDirs;
use crate::document::paths::folder_of;
use crate::filters::Registry;
use crate::io;
use crate::plan::Size;
use crate::recipe::{Fields, FormatError, RecipeFile, Scope, Sidecar};

type Reader = fn(Fields, Scope<'_>) -> Result<Sidecar, FormatError>;

fn parse(found: Found, photo: &Path, registry: &Registry, reader: Reader) -> Result<Sidecar, Error> {
    let sidecar = RecipeFile::parse(&found.bytes).and_then(|file| {
        // Only a migration asks, and finding out means reading the photo.
        let is_raw = file.older_version().is_some() && io::probe::is_raw(photo).unwrap_or(false);
        let mut sidecar = reader(file.into_fields(is_raw), Scope { folder: folder_of(&found.file), registry })?;
        // Format 1 measured its crops in the sensor's pixels, even where those are not square.
        if is_raw
            && sidecar.has_crop()
            && let Some(sizes) = io::probe::sizes_if_scaled(photo)
        {
            let [sensor, square] = sizes.map(|(width, height)| Size::new(width as i32, height as i32));
            sidecar.follow_size(sensor, square);
        }
        Ok(sidecar)
    });
    sidecar.map_err(|cause| Error::Format { file: found.file, cause })
}

/// The photo's sidecar, without its history. A photo that has none gets an empty one.
pub fn find(photo: &Path, user_dirs: &UserDirs, registry: &Registry) -> Result<Sidecar, Error> {
    match SidecarFiles::new(photo, user_dirs).load()? {
        Some(found) => parse(found, photo, registry, Sidecar::read_without_history),
        None => Ok(Sidecar::default()),
    }
}

/// The whole sidecar, for whoever is going to change it.
pub(super) fn load(photo: &Path, files: &mut SidecarFiles, registry: &Registry) -> Result<Sidecar, Error> {
    let Some(found) = files.load()? else { return Ok(Sidecar::default()) };
    parse(found, photo, registry, Sidecar::read).inspect_err(|_| files.disown())
}

/// Whether anything is stored for the photo, readable or not.
pub fn exists(photo: &Path, user_dirs: &UserDirs) -> bool {
    !matches!(SidecarFiles::new(photo, user_dirs).load(), Ok(None))
}

/// What to tell the user if the photo has no edit, although the data folder has an old one for its path.
pub fn note_on_passed_over(photo: &Path, user_dirs: &UserDirs) -> Option<String> {
    let note = filed_by_path::note_on_passed_over(&user_dirs.edits()?, photo)?;
    if exists(photo, user_dirs) { None } else { Some(note) }
}

/// A recipe file, which may be applied to photos of either kind.
#[derive(Clone)]
pub struct RecipeForAnyPhoto {
    for_raw: Sidecar,
    for_others: Sidecar,
}

impl RecipeForAnyPhoto {
    pub fn read(file: &Path, registry: &Registry) -> Result<Self, Error> {
        let scope = Scope { folder: folder_of(file), registry };
        let recipe = RecipeFile::parse(&read(file)?).and_then(|parsed| {
            Ok(Self {
                for_others: Sidecar::read_without_history(parsed.clone().into_fields(false), scope)?,
                for_raw: Sidecar::read_without_history(parsed.into_fields(true), scope)?,
            })
        });
        recipe.map_err(|cause| Error::Format { file: file.to_owned(), cause })
    }

    pub fn for_photo(&self, is_raw: bool) -> &Sidecar {
        if is_raw { &self.for_raw } else { &self.for_others }
    }
}

/// What `file` holds, if it is a sidecar that can be read. One of a newer format is refused, because it is never replaced.
pub fn existing(file: &Path, registry: &Registry) -> Result<Option<Sidecar>, Error> {
    if !file.is_file() {
        return Ok(None);
    }
    let photo = file.with_extension("").with_extension("");
    match parse(Found { file: file.to_owned(), bytes: read(file)? }, &photo, registry, Sidecar::read) {
        Err(Error::Format { cause: FormatError::Newer(_), .. }) => Err(Error::Newer(file.to_owned())),
        Ok(sidecar) if is_sidecar(file) => Ok(Some(sidecar)),
        _ => Ok(None),
    }
}

/// Whether the file says the same as `sidecar`, in whichever format.
pub fn holds(file: &Path, sidecar: &Sidecar, is_raw: bool, registry: &Registry) -> bool {
    let bytes = |sidecar: &Sidecar| to_bytes(sidecar, file);
    file.is_file()
        && RecipeForAnyPhoto::read(file, registry).is_ok_and(|old| bytes(old.for_photo(is_raw)) == bytes(sidecar))
}

pub fn to_bytes(sidecar: &Sidecar, file: &Path) -> Vec<u8> {
    sidecar.to_json(folder_of(file))
}

/// Writes a recipe file. If that replaces a sidecar or an older format, the old file is kept, and its backup returned.
pub fn save_as(file: &Path, bytes: &[u8]) -> Result<Option<PathBuf>, Error> {
    let mut backup = None;
    if let Some(old) = read_if_there(file)?.filter(|old| old != bytes) {
        backup = back_up_if_older(file, &old)?;
        if backup.is_none() && is_sidecar(file) {
            backup = Some(back_up(file, &old)?);
        }
    }
    io::write_file(file, bytes, true)?;
    Ok(backup)
}
