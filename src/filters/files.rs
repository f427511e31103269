//! The files that steps name, decoded once for as long as they stay unchanged.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use crate::io;
use crate::plan::Picture;

const KEPT: usize = 8;

type Stamp = (PathBuf, Option<(u64, Option<SystemTime>)>);

pub fn picture(path: &Path) -> Result<Picture, String> {
    static RECENT: Mutex<Vec<(Stamp, Picture)>> = Mutex::new(Vec::new());
    let stamp = (path.to_owned(), path.metadata().ok().map(|file| (file.len(), file.modified().ok())));
    let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    let picture = match recent.iter().position(|(known, _)| *known == stamp) {
        Some(index) => recent.remove(index).1,
        None => Picture::by_content(io::open(path).map_err(|error| error.to_string())?),
    };
    recent.truncate(KEPT - 1);
    recent.insert(0, (stamp, picture.clone()));
    Ok(picture)
}
