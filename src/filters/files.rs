//! The files that steps name, read once for as long as they stay unchanged.

use std::path::{Path, PathBuf};

use super::recent::Recent;
use crate::io::{Stamp, stamp};

pub struct Files<T>(Recent<(PathBuf, Option<Stamp>), T>);

impl<T: Clone> Files<T> {
    pub const fn new() -> Self {
        Self(Recent::new())
    }

    pub fn get(&self, path: &str, read: impl FnOnce(&Path) -> Result<T, String>) -> Result<T, String> {
        let path = Path::new(path);
        self.0.get((path.to_owned(), stamp(path)), || read(path))
    }
}
