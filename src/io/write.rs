//! Writes that leave either the old file or the whole new one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tempfile::TempPath;

use super::error::{Cause, Error, Result};
use super::temporary;

/// Bytes written between two looks at the cancel flag.
const PIECE: usize = 16 << 20;
const MAX_LINKS: usize = 40;
/// The pauses between attempts to rename, in milliseconds. A scanner is done with a photo within seconds.
const RENAME_PAUSES: [u64; 8] = [10, 20, 50, 100, 200, 500, 1000, 2000];

/// Writes a temporary file beside the target, syncs it and renames it into place.
pub fn write_file(path: &Path, bytes: &[u8], overwrite: bool) -> std::result::Result<(), Error> {
    Destination::new(path, overwrite)
        .and_then(|target| target.write(bytes, &AtomicBool::new(false)))
        .map_err(|cause| Error::writing(path, cause))
}

/// Never replaces a file. Whenever it stops, the file is whole in at least one of the two places.
pub fn move_file(from: &Path, to: &Path) -> std::result::Result<(), String> {
    let moved = || -> std::result::Result<(), Box<dyn std::error::Error>> {
        // A link cannot replace a file, as renaming would.
        match fs::hard_link(from, to) {
            Ok(()) => return Ok(fs::remove_file(from).inspect_err(|_| drop(fs::remove_file(to)))?),
            Err(_) if to.symlink_metadata().is_ok() => return Err("a file of that name is there already".into()),
            // Memory cards have no links.
            Err(_) => match fs::rename(from, to) {
                Err(error) if error.kind() == ErrorKind::CrossesDevices => {}
                renamed => return Ok(renamed?),
            },
        }
        let old = fs::metadata(from)?;
        write_file(to, &fs::read(from)?, false)?;
        let new = File::options().append(true).open(to)?;
        new.set_modified(old.modified()?).ok();
        copy_attributes(from, &old, &new);
        Ok(fs::remove_file(from).inspect_err(|_| drop(fs::remove_file(to)))?)
    };
    moved().map_err(|error| format!("cannot move {} to {}: {error}", from.display(), to.display()))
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
pub(super) struct Destination {
    path: PathBuf,
    overwrite: bool,
}

impl Destination {
    pub fn new(path: &Path, overwrite: bool) -> Result<Self> {
        let path = follow_links(path)?;
        match fs::metadata(&path) {
            Ok(old) if old.is_dir() => return Err(Cause::Folder),
            Ok(_) if !overwrite => return Err(Cause::Exists),
            Ok(old) if !old.is_file() => return Err(Cause::other("it is not an ordinary file")),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
        let folder = folder_of(&path);
        if !folder.is_dir() {
            return Err(Cause::other(format_args!("the folder {} does not exist", folder.display())));
        }
        Ok(Self { path, overwrite })
    }

    pub fn write(self, bytes: &[u8], cancel: &AtomicBool) -> Result<()> {
        let check_cancel = || if cancel.load(Ordering::Relaxed) { Err(Cause::Cancelled) } else { Ok(()) };
        let folder = folder_of(&self.path);
        let (_listed, mut temporary) = temporary::create_in(folder)?;
        if let Ok(old) = fs::metadata(&self.path) {
            copy_attributes(&self.path, &old, temporary.as_file());
        }
        for piece in bytes.chunks(PIECE) {
            check_cancel()?;
            temporary.as_file_mut().write_all(piece)?;
        }
        sync(temporary.as_file())?;
        check_cancel()?;
        self.move_into_place(temporary.into_temp_path())?;
        // The file is whole either way, and not every system can sync a folder.
        File::open(folder).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }

    fn move_into_place(&self, temporary: TempPath) -> Result<()> {
        let Err(refused) = temporary.persist_noclobber(&self.path) else { return Ok(()) };
        // Either the target exists, or this file system can neither rename without replacing nor make hard links.
        let mut temporary = refused.path;
        let rename = || {
            if !self.overwrite && fs::symlink_metadata(&self.path).is_ok() {
                return Err(ErrorKind::AlreadyExists.into());
            }
            fs::rename(&temporary, &self.path)
        };
        retry_while(is_held_by_another_program, rename)?;
        temporary.disable_cleanup(true);
        Ok(())
    }
}

/// Gives the new file the old one's permissions, and on Unix its owner, group and extended attributes.
///
/// Each is done where it can be: memory cards and some network shares have none of them.
fn copy_attributes(old_path: &Path, old: &fs::Metadata, new: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        use xattr::FileExt;

        // Apart, because any member may set the group, and only root the owner.
        fchown(new, None, Some(old.gid())).ok();
        fchown(new, Some(old.uid()), None).ok();
        for name in xattr::list(old_path).into_iter().flatten() {
            if let Ok(Some(value)) = xattr::get(old_path, &name) {
                new.set_xattr(&name, &value).ok();
            }
        }
    }
    #[cfg(not(unix))]
    let _ = old_path;
    // Last, because a write-protected file takes no attributes.
    new.set_permissions(old.permissions()).ok();
}

/// Some network shares refuse to sync at all. That is no failure of the write, as a full disk would be.
pub(super) fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if means_cannot_sync(&error) => Ok(()),
        outcome => outcome,
    }
}

#[cfg(unix)]
pub(super) fn means_cannot_sync(error: &io::Error) -> bool {
    use rustix::io::Errno;
    let refusals = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::INVAL, Errno::NOSYS];
    Errno::from_io_error(error).is_some_and(|code| refusals.contains(&code))
}

#[cfg(not(unix))]
fn means_cannot_sync(error: &io::Error) -> bool {
    const INVALID_FUNCTION: i32 = 1;
    const NOT_SUPPORTED: i32 = 50;
    const INVALID_PARAMETER: i32 = 87;
    matches!(error.raw_os_error(), Some(INVALID_FUNCTION | NOT_SUPPORTED | INVALID_PARAMETER))
}

/// On Windows a rename fails while a virus scanner or an indexer has either file open.
fn is_held_by_another_program(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION | LOCK_VIOLATION))
}

pub(super) fn retry_while(
    may_pass: impl Fn(&io::Error) -> bool,
    mut attempt: impl FnMut() -> io::Result<()>,
) -> io::Result<()> {
    for pause in RENAME_PAUSES {
        match attempt() {
            Err(error) if may_pass(&error) => std::thread::sleep(Duration::from_millis(pause)),
            outcome => return outcome,
        }
    }
    attempt()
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
