//! The photos in a folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::io::{OPEN_EXTENSIONS, Stamp, files_in, has_extension, is_raw_name, list_folder, stamp};

/// Until another is chosen, exports go to this folder inside the photos' own. It is no part of their shoot.
pub const BATCH_FOLDER: &str = "export";
/// What a camera writes beside a RAW.
const TWIN_EXTENSIONS: &[&str] = &["jpg", "jpeg", "heic", "heif", "hif"];

/// The folder that a shoot is all of.
#[derive(Clone, Debug, PartialEq)]
pub struct ShootFolder {
    pub path: PathBuf,
    pub has_subfolders: bool,
}

impl ShootFolder {
    /// Itself, and the folders in it that count.
    fn folders(&self) -> Vec<PathBuf> {
        if self.has_subfolders {
            folders_under(&self.path, &|folder| folder.ends_with(BATCH_FOLDER))
        } else {
            vec![self.path.clone()]
        }
    }

    pub fn photos(&self) -> Vec<PathBuf> {
        photos_of(&self.folders())
    }

    pub fn holds(&self, photo: &Path) -> bool {
        photo.parent() == Some(&self.path) || (self.has_subfolders && photo.starts_with(&self.path))
    }
}

/// `root` and every folder below it. A link that leads back is followed once.
pub fn folders_under(root: &Path, is_left_out: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut waiting = vec![root.to_owned()];
    while let Some(folder) = waiting.pop() {
        if folder.canonicalize().is_ok_and(|real| seen.insert(real)) {
            let inside = list_folder(&folder).unwrap_or_default().into_iter().rev();
            waiting.extend(inside.filter(|(path, is_folder)| *is_folder && !is_left_out(path)).map(|(path, _)| path));
            found.push(folder);
        }
    }
    found
}

fn photos_of(folders: &[PathBuf]) -> Vec<PathBuf> {
    folders.iter().flat_map(|folder| files_in(folder, OPEN_EXTENSIONS).unwrap_or_default()).collect()
}

/// The photos of a folder and its subfolders, but for those in `output`.
pub fn photos_under(root: &Path, output: &Path) -> Result<Vec<PathBuf>, String> {
    let output = output.canonicalize().ok();
    let mut photos = Vec::new();
    for folder in folders_under(root, &|folder| folder.canonicalize().ok() == output) {
        photos.extend(files_in(&folder, OPEN_EXTENSIONS)?);
    }
    if photos.is_empty() { Err(format!("{} holds no photos", root.display())) } else { Ok(photos) }
}

/// What the two files of a pair have in common.
pub(super) fn pair_key(photo: &Path) -> (Option<PathBuf>, String) {
    (photo.parent().map(PathBuf::from), photo.file_stem().unwrap_or_default().to_string_lossy().to_lowercase())
}

/// Whether the camera wrote these two together.
pub fn is_pair(raw: &Path, other: &Path) -> bool {
    is_raw_name(raw) && has_extension(other, TWIN_EXTENSIONS) && pair_key(raw) == pair_key(other)
}

/// Notices photos that come and go. It asks the disk, because a network share tells of no change by itself.
pub struct FolderWatch {
    folder: ShootFolder,
    /// Each folder, as it was when it was listed.
    listed: Vec<(PathBuf, Option<Stamp>)>,
    photos: Vec<PathBuf>,
    /// New files, which join once they have stopped growing.
    arriving: HashMap<PathBuf, Option<Stamp>>,
}

impl FolderWatch {
    pub fn new(folder: ShootFolder, photos: Vec<PathBuf>) -> Self {
        Self { folder, listed: Vec::new(), photos, arriving: HashMap::new() }
    }

    /// All the photos, if they are others than at the last look.
    pub fn look(&mut self) -> Option<Vec<PathBuf>> {
        let is_as_listed = !self.listed.is_empty() && self.listed.iter().all(|(folder, then)| stamp(folder) == *then);
        // A card that has been pulled has not lost its photos.
        if (is_as_listed && self.arriving.is_empty()) || !self.folder.path.is_dir() {
            return None;
        }
        let folders = self.folder.folders();
        self.listed = folders.iter().map(|folder| (folder.clone(), stamp(folder))).collect();
        let known: HashSet<&PathBuf> = self.photos.iter().collect();
        let before = std::mem::take(&mut self.arriving);
        let mut photos = photos_of(&folders);
        photos.retain(|photo| {
            if known.contains(photo) {
                return true;
            }
            let now = stamp(photo);
            let is_whole = before.get(photo) == Some(&now);
            if !is_whole {
                self.arriving.insert(photo.clone(), now);
            }
            is_whole
        });
        if photos == self.photos {
            return None;
        }
        self.photos = photos.clone();
        Some(photos)
    }
}

/// The photos to step through when these paths are opened, which comes first, and the folder if they are all of one.
/// One photo brings its folder.
pub fn shoot_of(paths: &[PathBuf], has_subfolders: bool) -> Result<(Vec<PathBuf>, usize, Option<ShootFolder>), String> {
    let whole = |path: &PathBuf| std::path::absolute(path).map_err(|error| format!("{}: {error}", path.display()));
    let paths = paths.iter().map(whole).collect::<Result<Vec<_>, _>>()?;
    if let [path] = &paths[..] {
        if path.is_dir() {
            list_folder(path)?;
            let mut folder = ShootFolder { path: path.components().collect(), has_subfolders };
            // A card keeps its photos a few folders down.
            folder.has_subfolders |= folder.photos().is_empty();
            let photos = folder.photos();
            return if photos.is_empty() {
                Err(format!("{} holds no photos", path.display()))
            } else {
                Ok((photos, 0, Some(folder)))
            };
        }
        let folder = ShootFolder { path: path.parent().unwrap_or(path).to_owned(), has_subfolders: false };
        let neighbours = folder.photos();
        if let Some(position) = neighbours.iter().position(|neighbour| neighbour == path) {
            return Ok((neighbours, position, Some(folder)));
        }
    }
    let (mut photos, mut seen) = (photos_in(&paths)?, HashSet::new());
    photos.retain(|photo| seen.insert(photo.clone()));
    Ok((photos, 0, None))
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
        let (photos, position, _) = shoot_of(&[folder.path().join("IMG2.JPG")], false).unwrap();
        let names: Vec<String> = photos.iter().map(|photo| file_name(photo)).collect();
        assert_eq!((names.join(" ").as_str(), position), ("img1.png IMG2.JPG img10.jpg", 1));
    }

    #[test]
    fn a_new_file_joins_once_it_has_stopped_growing_and_exports_never_do() {
        let folder = tempfile::tempdir().unwrap();
        let [new, export] = ["day/a.jpg", "export/a.jpg"].map(|name| folder.path().join(name));
        let mut watch = FolderWatch::new(ShootFolder { path: folder.path().into(), has_subfolders: true }, Vec::new());
        for content in ["half", "all of it"] {
            for file in [&new, &export] {
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::write(file, content).unwrap();
            }
            assert_eq!(watch.look(), None);
        }
        assert_eq!([watch.look(), watch.look()], [Some(vec![new]), None]);
    }
}
