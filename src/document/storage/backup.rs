//! Keeps what a write would otherwise destroy.

use std::path::{Path, PathBuf};

use super::error::Error;
use crate::document::paths::{folder_of, unused_path};
use crate::io;
use crate::recipe::{FormatError, RecipeFile};

/// Writes `bytes`, which `file` holds now, beside it under a name that is free. Returns that name.
pub fn back_up(file: &Path, bytes: &[u8]) -> Result<PathBuf, Error> {
    back_up_as(file, bytes, "bak")
}

fn back_up_as(file: &Path, bytes: &[u8], extension: &str) -> Result<PathBuf, Error> {
    let backup = unused_path(folder_of(file), file.file_name().unwrap_or_default(), extension);
    io::write_file(&backup, bytes, false)?;
    Ok(backup)
}

/// Comes before a recipe file that holds `bytes` is replaced. One of an older format is backed up, so that the release
/// which wrote it can still read it, and the backup is returned. One of a newer format is refused.
pub fn back_up_if_older(file: &Path, bytes: &[u8]) -> Result<Option<PathBuf>, Error> {
    match RecipeFile::parse(bytes).map(|parsed| parsed.older_version()) {
        Ok(Some(version)) => back_up_as(file, bytes, &format!("v{version}.bak")).map(Some),
        Err(FormatError::Newer(_)) => Err(Error::Newer(file.to_owned())),
        _ => Ok(None),
    }
}
