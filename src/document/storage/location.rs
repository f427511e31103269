//! Where a sidecar lies, and its bytes.

use std::path::{Path, PathBuf};

use super::error::Error;
use crate::document::paths::file_name;
use crate::{io, recipe};

pub const SUFFIX: &str = ".darkslide.json";

/// Of a sidecar's bytes, or of a path.
pub type Hash = u64;

/// A link to a photo shares the photo's sidecar, unless it has one of its own.
pub fn sidecar_path(photo: &Path) -> PathBuf {
    let beside = |photo: &Path| photo.with_added_extension(&SUFFIX[1..]);
    let is_there = |file: &Path| file.symlink_metadata().is_ok();
    if photo.is_symlink()
        && !is_there(&beside(photo))
        && let Ok(real) = photo.canonicalize()
        && is_there(&beside(&real))
    {
        return beside(&real);
    }
    beside(photo)
}

/// Whether the file has a sidecar's name, or is a link to one that has.
pub fn is_sidecar(file: &Path) -> bool {
    let is_named_so = |file: &Path| file_name(file).to_lowercase().ends_with(SUFFIX);
    is_named_so(file) || file.canonicalize().is_ok_and(|real| is_named_so(&real))
}

pub fn read(file: &Path) -> Result<Vec<u8>, Error> {
    io::read_limited(file, recipe::MAX_FILE_BYTES).map_err(|cause| Error::Read { file: file.to_owned(), cause })
}

pub fn read_if_there(file: &Path) -> Result<Option<Vec<u8>>, Error> {
    match read(file) {
        Err(Error::Read { cause, .. }) if cause.is_not_found() && file.is_symlink() => {
            Err(Error::BrokenLink(file.to_owned()))
        }
        Err(Error::Read { cause, .. }) if cause.is_not_found() => Ok(None),
        result => result.map(Some),
    }
}
