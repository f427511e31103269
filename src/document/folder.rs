//! The photos in a folder.

use std::path::{Path, PathBuf};

use crate::io::OPEN_EXTENSIONS;

/// Going by its name. Opening goes by content.
fn is_photo(path: &Path) -> bool {
    path.extension().is_some_and(|extension| OPEN_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// What is not hidden in `folder`, by name, each with whether it is a folder.
pub fn list_folder(folder: &Path) -> Result<Vec<(PathBuf, bool)>, String> {
    let entries = folder.read_dir().map_err(|error| format!("cannot read {}: {error}", folder.display()))?;
    let shown = entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut listed: Vec<(PathBuf, bool)> = shown.map(|entry| (entry.path(), entry.path().is_dir())).collect();
    listed.sort_by_cached_key(|(path, is_folder)| (!is_folder, path.to_string_lossy().to_lowercase()));
    Ok(listed)
}

/// The paths, with each folder replaced by its photos.
pub fn photos_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let mut photos = Vec::new();
    for path in paths {
        if !path.is_dir() {
            photos.push(path.clone());
            continue;
        }
        let before = photos.len();
        photos.extend(
            list_folder(path)?.into_iter().filter(|(file, folder)| !folder && is_photo(file)).map(|(file, _)| file),
        );
        if photos.len() == before {
            return Err(format!("{} holds no photos", path.display()));
        }
    }
    Ok(photos)
}
