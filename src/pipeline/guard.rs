//! Remembers on disk which user's kernel is running, so that the next start knows if one took the program down.
//!
//! Each editor holds a locked file that names the kernel while it runs. The lock goes with the process, so a file that
//! is unlocked and not empty was left by a crash, or by a hang that the user ended.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::plan::UserSource;

struct Guard {
    folder: PathBuf,
    file: File,
    running: Option<(Arc<UserSource>, Instant)>,
}

fn guard() -> MutexGuard<'static, Option<Guard>> {
    static GUARD: Mutex<Option<Guard>> = Mutex::new(None);
    GUARD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The files of editors that have gone, each with the hash that it names.
fn abandoned(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let unlocked = paths.filter(|path| File::open(path).is_ok_and(|file| file.try_lock().is_ok()));
    unlocked.filter_map(|path| Some((path.clone(), std::fs::read_to_string(path).ok()?)))
}

/// Starts keeping watch. Returns the hashes of the kernels that earlier runs were left in.
pub fn start(folder: &Path) -> std::io::Result<Vec<String>> {
    let mut fatal = Vec::new();
    for (path, hash) in abandoned(folder) {
        if hash.is_empty() {
            std::fs::remove_file(path)?;
        } else {
            fatal.push(hash);
        }
    }
    std::fs::create_dir_all(folder)?;
    let (file, _) = tempfile::Builder::new().prefix("editor").tempfile_in(folder)?.keep()?;
    file.lock()?;
    *guard() = Some(Guard { folder: folder.to_owned(), file, running: None });
    Ok(fatal)
}

/// Removes the record that a kernel took the program down.
pub fn forgive(hash: &str) {
    let folder = guard().as_ref().map(|guard| guard.folder.clone());
    for (path, _) in folder.iter().flat_map(|folder| abandoned(folder)).filter(|(_, named)| named == hash) {
        // If it stays, the step is only switched off once more.
        let _ = std::fs::remove_file(path);
    }
}

/// The kernel that is running, and for how long.
pub fn running() -> Option<(Arc<UserSource>, Duration)> {
    guard().as_ref()?.running.as_ref().map(|(source, since)| (source.clone(), since.elapsed()))
}

/// The kernel counts as running until this is dropped.
pub(super) struct Running(());

pub(super) fn enter(source: &Arc<UserSource>) -> Running {
    note(Some(source));
    Running(())
}

impl Drop for Running {
    fn drop(&mut self) {
        note(None);
    }
}

/// It is not synced: it must outlast the process, and a frame cannot wait for the disk. A full disk stops no render.
fn note(source: Option<&Arc<UserSource>>) {
    if let Some(Guard { file, running, .. }) = guard().as_mut() {
        *running = source.map(|source| (source.clone(), Instant::now()));
        let _ = match source {
            Some(source) => file.rewind().and_then(|()| file.write_all(source.hash.as_bytes())),
            None => file.set_len(0),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_kernel_that_its_editor_died_in_is_stopped_until_it_is_forgiven() {
        let folder = tempfile::tempdir().unwrap();
        let kernel =
            |text: &str| crate::filters::user::UserKernel::parse(Path::new("a.cl"), text).unwrap().source.clone();
        let fatal = kernel("fatal");
        start(folder.path()).unwrap();
        drop(enter(&kernel("finished")));
        let running = enter(&fatal);
        assert_eq!(abandoned(folder.path()).count(), 0);
        std::mem::forget(running);
        for _ in 0..2 {
            *guard() = None;
            assert_eq!(start(folder.path()).unwrap(), [fatal.hash.as_str()]);
        }
        forgive(&fatal.hash);
        assert_eq!(abandoned(folder.path()).count(), 0);
    }
}
