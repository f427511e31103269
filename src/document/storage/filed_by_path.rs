//! Migrates the edits that version 0.1 kept in the data folder. It filed them by the photo's path and length, or for a
//! photo that had gone, by its name, length and time of writing.
//!
//! The first photo that such an edit fits gets a copy of it, filed by content. The old file stays as it is, and an
//! empty file beside it says that it has been claimed, so that the next memory card does not get it too.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use xxhash_rust::xxh3::xxh3_128;

use super::data_folder::{FiledEdit, PhotoIdentity};
use super::location::{Hash, SUFFIX, read, sidecar_path};
use crate::document::paths::file_name;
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

fn by_path(edits: &Path, photo: &Path) -> Option<PathBuf> {
    let real = photo.canonicalize().ok()?;
    let path_and_length = [real.as_os_str().as_encoded_bytes(), &real.metadata().ok()?.len().to_le_bytes()].concat();
    Some(named(edits, &real, xxh3_128(&path_and_length))).filter(|file| file.exists())
}

/// For a photo that has no edit: a sentence about an old edit that was filed for its path, and seems to be another
/// photo's. Only the user can be sure.
pub fn note_on_passed_over(edits: &Path, photo: &Path) -> Option<String> {
    let file = by_path(edits, photo)?;
    Some(format!(
        "An edit was made on what seems to be another photo at this path, and is not applied. If it is this photo's, copy \
         {} to {}.",
        file.display(),
        sidecar_path(photo).display()
    ))
}

/// The unclaimed old edits that fit the photo, the newest first.
fn candidates(edits: &Path, photo: &Path) -> Option<Vec<PathBuf>> {
    let length = photo.metadata().ok()?.len();
    let taken = written(photo)?;
    let mut files = Vec::new();

    if let Some(file) = by_path(edits, photo) {
        // An edit cannot be of a photo that was taken after it. A time in the future only shows a wrong clock.
        let is_later_photo = taken > written(&file)? + CLOCK_ERROR && taken <= SystemTime::now();
        if !is_later_photo {
            files.push(file);
        }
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
        let identity = PhotoIdentity::of(photo).ok_or("the photo cannot be read")?;
        let filed = FiledEdit::prepare(edits, &identity, sidecar);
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
