//! What is in a folder, and whether a file has changed.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file's length and when it was last written.
pub type Stamp = (u64, Option<SystemTime>);

pub fn stamp(file: &Path) -> Option<Stamp> {
    file.metadata().ok().map(|file| (file.len(), file.modified().ok()))
}

/// In any case.
pub fn has_extension(path: &Path, among: &[&str]) -> bool {
    path.extension().is_some_and(|found| among.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// What is not hidden in `folder`, in natural order (2 before 10), each with whether it is a folder.
pub fn list_folder(folder: &Path) -> Result<Vec<(PathBuf, bool)>, String> {
    let entries = folder.read_dir().map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    let shown = entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut listed: Vec<(bool, String, PathBuf)> = shown
        .map(|entry| {
            // The listing knows the type, which saves a call for each file.
            let is_folder = entry.file_type().is_ok_and(|kind| !kind.is_file()) && entry.path().is_dir();
            (is_folder, entry.file_name().to_string_lossy().to_lowercase(), entry.path())
        })
        .collect();
    listed.sort_by(|a, b| {
        b.0.cmp(&a.0).then_with(|| alphanumeric_sort::compare_str(&a.1, &b.1)).then_with(|| a.2.cmp(&b.2))
    });
    Ok(listed.into_iter().map(|(is_folder, _, path)| (path, is_folder)).collect())
}

/// Its files with one of these extensions.
pub fn files_in(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, String> {
    let listed = list_folder(folder)?.into_iter();
    Ok(listed.filter(|(path, is_folder)| !is_folder && has_extension(path, extensions)).map(|(path, _)| path).collect())
}
