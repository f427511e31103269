//! The photos in a folder.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::io::{OPEN_EXTENSIONS, files_in};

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

/// The paths, with each folder replaced by its photos.
pub fn photos_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let mut photos = Vec::new();
    for path in paths {
        if !path.is_dir() {
            photos.push(path.clone());
            continue;
        }
        match files_in(path, OPEN_EXTENSIONS)? {
            found if found.is_empty() => return Err(format!("{} holds no photos", path.display())),
            found => photos.extend(found),
        }
    }
    Ok(photos)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::file_name;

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
