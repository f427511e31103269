//! Migrates the edits that version 0.1 kept in the data folder. It filed them by the photo's path and length, or for a
//! photo that had gone, by its name, length and time of writing.
//!
//! The first photo that such an edit fits gets a copy of it, filed by content. The old file stays as it is, and an
//! empty file beside it says that it has been claimed, so that the next memory card does not get it too.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use xxhash_rust::xxh3::xxh3_128;

use super::data_folder::{ContentId, FiledEdit};
use super::location::{Hash, SUFFIX, read, sidecar_path};
use crate::document::paths::{file_name, folder_of};
use crate::io;

/// A camera's clock may be a time zone or so ahead of the computer's.
const CLOCK_ERROR: Duration = Duration::from_secs(24 * 60 * 60);

fn written(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

fn named(edits: &Path, photo: &Path, identity: u128) -> PathBuf {
    let name: String = file_name(photo).chars().take(40).collect();
    edits.join(format!("{name}-{identity:032x}{SUFFIX}"))
}

fn claim_of(file: &Path) -> PathBuf {
    file.with_added_extension("claimed")
}

/// The unclaimed old edits that fit the photo, the newest first.
fn candidates(edits: &Path, photo: &Path) -> Option<Vec<PathBuf>> {
    let real = photo.canonicalize().ok()?;
    let length = real.metadata().ok()?.len();
    let taken = written(&real)?;
    let mut files = Vec::new();

    let path_and_length = [real.as_os_str().as_encoded_bytes(), &length.to_le_bytes()].concat();
    let by_path = named(edits, &real, xxh3_128(&path_and_length));
    // An edit cannot be of a photo that was taken after it.
    if written(&by_path).is_some_and(|edited| taken <= edited + CLOCK_ERROR) {
        files.push(by_path);
    }
    let second = taken.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let by_time = named(edits, photo, u128::from(length) << 64 | u128::from(second));
    if by_time.exists() && written(&by_time) >= written(&sidecar_path(photo)) {
        files.push(by_time);
    }

    files.retain(|file| !claim_of(file).exists());
    files.sort_by_key(|file| std::cmp::Reverse(written(file)));
    Some(files)
}

/// Files the photo's old edit by content, if it has one. Returns the old file if that fails, so that it still opens.
pub fn migrate(edits: &Path, photo: &Path, sidecar: Option<Hash>) -> Option<PathBuf> {
    let files = candidates(edits, photo)?;
    let newest = files.first()?;
    let copy = || -> Result<(), Box<dyn std::error::Error>> {
        let content = ContentId::of(photo).ok_or("the photo cannot be read")?;
        let filed = FiledEdit::new(edits, photo, content, sidecar);
        std::fs::create_dir_all(folder_of(&filed.file))?;
        if !filed.file.exists() {
            io::write_file(&filed.file, &read(newest)?, false)?;
        }
        for file in &files {
            io::write_file(&claim_of(file), &[], true)?;
        }
        Ok(())
    };
    let error = copy().err()?;
    log::warn!("cannot migrate {}: {error}", newest.display());
    Some(newest.clone())
}
