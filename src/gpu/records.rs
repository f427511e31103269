//! What is remembered about drivers, in the cache folder.
//!
//! Each fact is a file of its own, so that programs which run side by side lose none of each other's. A driver's folder
//! is named after its version, so an update starts with a clean record.
//!
//! A full disk, a lack of memory or a busy computer can break a sound driver down. So a breakdown is believed only for
//! an hour, unless it happens again after that.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::Device;

/// Ends each message about something that is remembered.
pub const HOW_TO_FORGET: &str = "This is remembered for this driver. To try again, run `darkslide devices --forget`";
const CRASH_EXTENSION: &str = "crash";
const SECOND_CHANCE_AFTER: Duration = Duration::from_secs(60 * 60);

pub(super) fn folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("darkslide").join("drivers"))
}

/// Failing to store costs only finding it out again, so the user is not told.
pub(super) fn store(path: &Path, text: &str) {
    let stored = std::fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| crate::io::write_file(path, text.as_bytes(), true).map_err(std::io::Error::other));
    if let Err(error) = stored {
        log::warn!("{} cannot be kept: {error}", path.display());
    }
}

/// The empty file that says that the breakdown in `path` has happened again.
fn confirmation(path: &Path) -> PathBuf {
    path.with_added_extension("again")
}

/// Whether `path` notes a breakdown that has happened only once, and long enough ago to try again.
pub(super) fn has_lapsed(path: &Path) -> bool {
    let written = path.metadata().and_then(|file| file.modified());
    let is_old = written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > SECOND_CHANCE_AFTER));
    is_old && !confirmation(path).exists()
}

pub(super) fn store_breakdown(path: &Path, text: &str) {
    if has_lapsed(path) {
        store(&confirmation(path), "");
    }
    store(path, text);
}

/// Removes one fact, if it is there.
pub(super) fn remove(path: &Path) {
    let _ = std::fs::remove_file(path);
    let _ = std::fs::remove_file(confirmation(path));
}

fn read_breakdown(path: &Path) -> Option<String> {
    if has_lapsed(path) { None } else { std::fs::read_to_string(path).ok() }
}

/// Forgets all about every driver.
pub fn forget() -> std::io::Result<()> {
    match folder().map(std::fs::remove_dir_all) {
        Some(Err(error)) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

/// The record of one device under one version of its driver. It has no folder where the system has no cache folder.
pub struct DriverRecord(Option<PathBuf>);

impl DriverRecord {
    pub fn of(device: &Device) -> Self {
        Self(folder().map(|folder| folder.join(format!("{:016x}", xxh3_64(device.identity().as_bytes())))))
    }

    fn file(&self, name: &str) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join(name))
    }

    fn crash_file(&self, build: &str) -> Option<PathBuf> {
        self.file(&format!("{build}.{CRASH_EXTENSION}"))
    }

    /// How the compiler failed on the build with this hash, if it did.
    pub(super) fn crash(&self, build: &str) -> Option<String> {
        let text = read_breakdown(&self.crash_file(build)?)?;
        Some(text.lines().next().unwrap_or_default().to_owned())
    }

    pub(super) fn note_crash(&self, build: &str, how: &str, what: &str) {
        if let Some(file) = self.crash_file(build) {
            store_breakdown(&file, &format!("{how}\non {what}"));
        }
    }

    pub(super) fn forget_crash(&self, build: &str) {
        if let Some(file) = self.crash_file(build) {
            remove(&file);
        }
    }

    /// A line for each build that the compiler crashed or hung on.
    pub fn crashes(&self) -> Vec<String> {
        let files = self.0.iter().flat_map(|folder| folder.read_dir()).flatten().flatten().map(|file| file.path());
        let files = files.filter(|path| path.extension().is_some_and(|extension| extension == CRASH_EXTENSION));
        let mut lines: Vec<String> =
            files.flat_map(std::fs::read_to_string).map(|text| text.replace('\n', " ")).collect();
        lines.sort();
        lines
    }

    /// How the last self-test ended, if there has been one.
    pub fn self_test(&self) -> Option<String> {
        std::fs::read_to_string(self.file("self-test")?).ok()
    }

    pub fn note_self_test(&self, outcome: &str) {
        if let Some(file) = self.file("self-test") {
            store(&file, outcome);
        }
    }
}
