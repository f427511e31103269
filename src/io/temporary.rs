//! The hidden file that a write fills before it is renamed into place.
//!
//! A signal ends a process without running destructors. So each such file is on a list, by which
//! [`abandon_writes`] removes it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::NamedTempFile;

const PREFIX: &str = ".darkslide-";
const SUFFIX: &str = ".tmp";
/// No write pauses this long.
const LEFTOVER_AGE: Duration = Duration::from_secs(24 * 60 * 60);

struct Unfinished {
    paths: Vec<PathBuf>,
    is_abandoned: bool,
}

static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { paths: Vec::new(), is_abandoned: false });

fn unfinished() -> MutexGuard<'static, Unfinished> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary file's place on the list. It is taken off when this is dropped.
pub(super) struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().paths.retain(|path| *path != self.0);
    }
}

/// The name is not built from the target's, which may be as long as the file system allows.
pub(super) fn create_in(folder: &Path) -> io::Result<(Listed, NamedTempFile)> {
    // Locked throughout, so that the file never exists without being listed.
    let mut unfinished = unfinished();
    if unfinished.is_abandoned {
        return Err(io::Error::other("the program is ending"));
    }
    // Opening the file here gives it the permissions of any new file, where tempfile would make it private.
    let file = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(folder, |path| File::create_new(path))?;
    unfinished.paths.push(file.path().to_owned());
    Ok((Listed(file.path().to_owned()), file))
}

/// For a process that is about to end. Removes the temporary files of the writes in progress, which then fail and
/// leave their targets as they were. So does every later write.
pub fn abandon_writes() {
    let mut unfinished = unfinished();
    unfinished.is_abandoned = true;
    for path in &unfinished.paths {
        fs::remove_file(path).ok();
    }
}

/// Removes the temporary files that a killed process left in `folder`.
pub fn remove_leftovers(folder: &Path) {
    let Ok(entries) = folder.read_dir() else { return };
    for entry in entries.flatten() {
        let is_ours = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_str().is_some_and(is_ours) && age().is_some_and(|age| age > LEFTOVER_AGE) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
