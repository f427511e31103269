//! The photos in a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::io::OPEN_EXTENSIONS;

/// Going by its name. Opening goes by content.
fn is_photo(path: &Path) -> bool {
    path.extension().is_some_and(|extension| OPEN_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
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

/// The photos to step through when these paths are opened, and which comes first. One photo brings its folder.
pub fn shoot_of(paths: &[PathBuf]) -> Result<(Vec<PathBuf>, usize), String> {
    let whole = |path: &PathBuf| std::path::absolute(path).map_err(|error| format!("{}: {error}", path.display()));
    let paths = paths.iter().map(whole).collect::<Result<Vec<_>, _>>()?;
    if let [photo] = &paths[..]
        && let Some(Ok(neighbours)) = photo.parent().map(|folder| photos_in(&[folder.to_owned()]))
        && let Some(position) = neighbours.iter().position(|neighbour| neighbour == photo)
    {
        return Ok((neighbours, position));
    }
    let (mut photos, mut seen) = (photos_in(&paths)?, HashSet::new());
    photos.retain(|photo| seen.insert(photo.clone()));
    Ok((photos, 0))
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_photo_brings_its_folder_in_natural_order() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["img10.jpg", "IMG2.JPG", "img1.png", "img1.png.darkslide.json", ".hidden.jpg", "notes.txt"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let (photos, position) = shoot_of(&[folder.path().join("IMG2.JPG")]).unwrap();
        let names: Vec<String> = photos.iter().map(|photo| file_name(photo)).collect();
        assert_eq!((names.join(" ").as_str(), position), ("img1.png IMG2.JPG img10.jpg", 1));
    }
}
