//! What is remembered about drivers, in the cache folder.
//!
//! Each fact is a file of its own, so that programs which run side by side lose none of each other's. A driver's folder
//! is named after its version, so an update starts with a clean record.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::Device;

/// Ends each message about something that is remembered.
pub const HOW_TO_FORGET: &str = "This is remembered until the driver changes or you run `darkslide devices --forget`";
const CRASH_EXTENSION: &str = "crash";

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

    fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.0.as_ref()?.join(name)).ok()
    }

    fn write(&self, name: &str, text: &str) {
        if let Some(folder) = &self.0 {
            store(&folder.join(name), text);
        }
    }

    /// How the compiler failed on the build with this hash, if it did.
    pub(super) fn crash(&self, build: &str) -> Option<String> {
        let text = self.read(&format!("{build}.{CRASH_EXTENSION}"))?;
        Some(text.lines().next().unwrap_or_default().to_owned())
    }

    pub(super) fn note_crash(&self, build: &str, how: &str, what: &str) {
        self.write(&format!("{build}.{CRASH_EXTENSION}"), &format!("{how}\non {what}"));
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
        self.read("self-test")
    }

    pub fn note_self_test(&self, outcome: &str) {
        self.write("self-test", outcome);
    }
}
