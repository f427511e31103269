//! What is in a folder, and whether a file has changed.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file's length and when it was last written.
pub type Stamp = (u64, Option<SystemTime>);

pub fn stamp(file: &Path) -> Option<Stamp> {
    file.metadata().ok().map(|file| (file.len(), file.modified().ok()))
}

/// Upper and lower case count as the same.
pub fn has_extension(path: &Path, among: &[&str]) -> bool {
    path.extension().is_some_and(|found| among.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// What is not hidden in `folder`, each with whether it is a folder. Folders come first, and the order is natural:
/// 2 stands before 10.
pub fn list_folder(folder: &Path) -> Result<Vec<(PathBuf, bool)>, String> {
    struct Entry {
        path: PathBuf,
        lowercase_name: String,
        is_folder: bool,
    }

    let listing = folder.read_dir().map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    let mut entries = Vec::new();
    for entry in listing.flatten() {
        let lowercase_name = entry.file_name().to_string_lossy().to_lowercase();
        if lowercase_name.starts_with('.') {
            continue;
        }
        // The listing knows the type, which saves a call for each file.
        let is_folder = entry.file_type().is_ok_and(|kind| !kind.is_file()) && entry.path().is_dir();
        entries.push(Entry { path: entry.path(), lowercase_name, is_folder });
    }
    entries.sort_by(|a, b| {
        let folders_first = b.is_folder.cmp(&a.is_folder);
        let by_name = || alphanumeric_sort::compare_str(&a.lowercase_name, &b.lowercase_name);
        folders_first.then_with(by_name).then_with(|| a.path.cmp(&b.path))
    });
    Ok(entries.into_iter().map(|entry| (entry.path, entry.is_folder)).collect())
}

/// The files in `folder` that have one of these extensions.
pub fn files_in(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, String> {
    let listed = list_folder(folder)?.into_iter();
    Ok(listed.filter(|(path, is_folder)| !is_folder && has_extension(path, extensions)).map(|(path, _)| path).collect())
}
