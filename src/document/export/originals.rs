//! Keeps a batch away from originals. Nobody has seen the names that a batch makes up, so permission to overwrite is
//! not enough for it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::job::Error;
use crate::document::{UserDirs, sidecar};
use crate::io;

/// Why a batch leaves a file alone.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
enum Protection {
    #[error("it has been edited or rated")]
    HasSidecar,
    #[error("it is write-protected")]
    ReadOnly,
    #[error("it lies among the photos, and is not an export of Darkslide's")]
    AmongPhotos,
    #[error("it is a link to a file that is not an export of Darkslide's")]
    Linked,
}

/// The folders that a batch's photos come from.
pub struct Originals {
    folders: HashSet<PathBuf>,
    user_dirs: UserDirs,
    /// The photos that the user named one by one, and so means, even if they are exports.
    pub named: Vec<PathBuf>,
}

impl Originals {
    /// `photos` are all that the batch was chosen from, also those that a filter left out.
    pub fn around(photos: &[PathBuf], user_dirs: UserDirs) -> Self {
        let mut folders = HashSet::new();
        for photo in photos {
            folders.extend(real_folder(photo));
            folders.extend(photo.canonicalize().ok().as_deref().and_then(real_folder));
        }
        Self { folders, user_dirs, named: Vec::new() }
    }

    /// Fails if there is a file at `output` that may not be replaced, whatever the user has allowed.
    pub fn spare(&self, output: &Path) -> Result<(), Error> {
        match output.symlink_metadata().ok().and_then(|_| self.protection(output)) {
            Some(why) => Err(Error::Failed(format!("{} was left alone: {why}", output.display()))),
            None => Ok(()),
        }
    }

    fn protection(&self, output: &Path) -> Option<Protection> {
        if self.has_sidecar(output) {
            return Some(Protection::HasSidecar);
        }
        if output.metadata().is_ok_and(|file| file.permissions().readonly()) {
            return Some(Protection::ReadOnly);
        }
        let suspicion = if output.is_symlink() {
            Protection::Linked
        } else if real_folder(output).is_none_or(|folder| self.folders.contains(&folder)) {
            Protection::AmongPhotos
        } else {
            return None;
        };
        if io::is_own_export(output) { None } else { Some(suspicion) }
    }

    /// Whether an earlier batch into `folder` may have written this photo, and nobody has worked on it since.
    pub fn is_earlier_export(&self, photo: &Path, folder: &Path, format: io::Format) -> bool {
        if !io::has_extension(photo, &[format.extension()]) || self.named.iter().any(|named| named == photo) {
            return false;
        }
        let is_in_folder = folder.canonicalize().is_ok_and(|folder| real_folder(photo) == Some(folder));
        is_in_folder && !self.has_sidecar(photo) && io::is_own_export(photo)
    }

    fn has_sidecar(&self, photo: &Path) -> bool {
        sidecar::exists(photo, &self.user_dirs)
    }
}

/// The folder that holds `file`, without links or dots in its path.
fn real_folder(file: &Path) -> Option<PathBuf> {
    std::path::absolute(file).ok()?.parent()?.canonicalize().ok()
}
