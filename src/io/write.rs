//! Writes that leave either the old file or the whole new one.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::error::{Cause, Error, Result};

/// Bytes written between two looks at the cancel flag.
const PIECE: usize = 16 << 20;
const MAX_LINKS: usize = 40;
/// How a temporary file's name starts and ends.
const TEMPORARY: [&str; 2] = [".darkslide-", ".tmp"];
/// No write pauses this long.
const ABANDONED: Duration = Duration::from_secs(24 * 60 * 60);

/// Writes a temporary file beside the target, syncs it and renames it into place.
pub fn write_file(path: &Path, bytes: &[u8], overwrite: bool) -> std::result::Result<(), Error> {
    Target::new(path, overwrite)
        .and_then(|target| target.write(bytes, &AtomicBool::new(false)))
        .map_err(|cause| Error::writing(path, cause))
}

/// Removes the temporary files that a killed process left in `folder`.
pub fn remove_leftovers(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_ours = |name: &str| name.starts_with(TEMPORARY[0]) && name.ends_with(TEMPORARY[1]);
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_str().is_some_and(is_ours) && age() > Some(ABANDONED) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Whether two paths lead to one file, through links or other spellings. The file need not exist yet.
pub fn same_file(a: &Path, b: &Path) -> bool {
    // Comparing identities opens both files, and opening a pipe would block.
    if a.is_file()
        && b.is_file()
        && let Ok(same) = same_file::is_same_file(a, b)
    {
        return same;
    }
    let spelled_out = |path| {
        let path = follow_links(path).ok()?;
        Some(folder_of(&path).canonicalize().ok()?.join(path.file_name()?))
    };
    a == b || spelled_out(a).is_some_and(|a| Some(a) == spelled_out(b))
}

/// A place to write, checked before the work of encoding starts.
pub(super) struct Target {
    path: PathBuf,
    overwrite: bool,
    old_permissions: Option<Permissions>,
}

impl Target {
    pub fn new(path: &Path, overwrite: bool) -> Result<Self> {
        let path = follow_links(path)?;
        let old_permissions = match fs::metadata(&path) {
            Ok(old) if old.is_dir() => return Err(Cause::Folder),
            Ok(_) if !overwrite => return Err(Cause::Exists),
            Ok(old) if !old.is_file() => return Err(Cause::other("it is not an ordinary file")),
            Ok(old) => Some(old.permissions()),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
            Err(error) => return Err(error.into()),
        };
        let folder = folder_of(&path);
        if !folder.is_dir() {
            return Err(Cause::other(format_args!("the folder {} does not exist", folder.display())));
        }
        Ok(Self { path, overwrite, old_permissions })
    }

    pub fn write(self, bytes: &[u8], cancel: &AtomicBool) -> Result<()> {
        let go_on = || if cancel.load(Ordering::Relaxed) { Err(Cause::Cancelled) } else { Ok(()) };
        let folder = folder_of(&self.path);
        // The name is not built from the target's, which may be as long as the file system allows.
        // Opening the file here gives it the permissions of any new file, where tempfile would make it private.
        let mut temporary = tempfile::Builder::new()
            .prefix(TEMPORARY[0])
            .suffix(TEMPORARY[1])
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(permissions) = self.old_permissions {
            // Memory cards and some network shares have no permissions to set.
            temporary.as_file().set_permissions(permissions).ok();
        }
        for piece in bytes.chunks(PIECE) {
            go_on()?;
            temporary.as_file_mut().write_all(piece)?;
        }
        temporary.as_file().sync_all()?;
        go_on()?;

        let renamed = match temporary.persist_noclobber(&self.path) {
            Ok(file) => Ok(file),
            // Some file systems can neither rename without replacing nor make hard links.
            Err(refused) if self.overwrite || fs::symlink_metadata(&self.path).is_err() => {
                refused.file.persist(&self.path)
            }
            Err(_) => return Err(Cause::Exists),
        };
        renamed.map_err(|refused| refused.error)?;
        // The file is whole either way, and not every system can sync a folder.
        File::open(folder).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Renaming over a link would replace the link, not the file that it stands for.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(next) => path = folder_of(&path).join(next),
            Err(_) => return Ok(path),
        }
    }
    Err(Cause::other("its symbolic links form a loop"))
}
