//! The names of files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Where the relative paths in a recipe file start.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// Whether one of the systems that Darkslide runs on forbids it in a file's name.
pub fn is_forbidden(c: char) -> bool {
    c.is_control() || r#"/\:*?"<>|"#.contains(c)
}

/// `STEM.EXTENSION` in `folder`, with a number after the stem if that is taken.
pub fn unused_path(folder: &Path, stem: &OsStr, extension: &str) -> PathBuf {
    let mut number = 1;
    loop {
        let mut name = stem.to_owned();
        name.push(if number == 1 { format!(".{extension}") } else { format!("-{number}.{extension}") });
        if folder.join(&name).symlink_metadata().is_err() {
            return folder.join(name);
        }
        number += 1;
    }
}
