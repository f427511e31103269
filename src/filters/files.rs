//! The files that steps name, read once for as long as they stay unchanged.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::recent::Recent;

type Stamp = (PathBuf, Option<(u64, Option<SystemTime>)>);

pub struct Files<T>(Recent<Stamp, T>);

impl<T: Clone> Files<T> {
    pub const fn new() -> Self {
        Self(Recent::new())
    }

    pub fn get(&self, path: &str, read: impl FnOnce(&Path) -> Result<T, String>) -> Result<T, String> {
        let path = Path::new(path);
        let stamp = (path.to_owned(), path.metadata().ok().map(|file| (file.len(), file.modified().ok())));
        self.0.get(stamp, || read(path))
    }
}
