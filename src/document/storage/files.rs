//! One photo's sidecar on disk: beside the photo or, where that cannot be written, in the user's data folder.
//!
//! No file that the present edit did not come from is replaced without a backup.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::backup::{back_up, back_up_if_older};
use super::data_folder::{self, FiledEdit, PhotoIdentity};
use super::error::Error;
use super::filed_by_path;
use super::location::{Hash, read_if_there, sidecar_path};
use crate::document::UserDirs;
use crate::document::paths::folder_of;
use crate::io;
use crate::recipe::{MAX_FILE_BYTES, Sidecar};

/// A sidecar as it was found.
pub struct Found {
    pub file: PathBuf,
    pub bytes: Vec<u8>,
}

/// Where a write ended up.
pub enum Stored {
    Beside,
    /// With the reason why it could not go beside the photo.
    InDataFolder(Error),
}

/// One photo's files, as this window last saw them.
#[derive(Clone)]
pub struct SidecarFiles {
    photo: PathBuf,
    /// In the data folder.
    edits: Option<PathBuf>,
    identity: Option<PhotoIdentity>,
    /// The sidecar that lay beside the photo when both were last seen.
    sidecar_hash: Option<Hash>,
    filed: Option<FiledEdit>,
    /// The files that the present edit came from or went to. Only these are replaced without a backup.
    own: Vec<(PathBuf, Hash)>,
    /// The file that was last copied to a backup.
    backed_up: Option<Hash>,
}

impl SidecarFiles {
    pub fn new(photo: &Path, user_dirs: &UserDirs) -> Self {
        Self {
            photo: photo.to_owned(),
            edits: user_dirs.edits(),
            identity: None,
            sidecar_hash: None,
            filed: None,
            own: Vec::new(),
            backed_up: None,
        }
    }

    /// Reads the whole photo now, so that its edit can be filed even after it has been moved or its card pulled.
    pub fn identify_photo(&mut self) {
        self.identity = self.edits.as_ref().and_then(|_| PhotoIdentity::of(&self.photo));
    }

    /// Takes the photo's identity from `other`, unless it is known here. It reads nothing.
    pub fn adopt_identity(&mut self, other: &Self) {
        self.identity = self.identity.take().or_else(|| other.identity.clone());
    }

    /// Drops the identity if another photo has taken this one's place, as on the next memory card.
    pub fn forget_replaced_photo(&mut self) {
        self.identity = self.identity.take().filter(PhotoIdentity::is_current);
    }

    pub fn is_in_data_folder(&self) -> bool {
        self.filed.is_some()
    }

    /// Makes the next write keep whatever it finds.
    pub fn disown(&mut self) {
        self.own.clear();
    }

    pub fn load(&mut self) -> Result<Option<Found>, Error> {
        let mut file = sidecar_path(&self.photo);
        let mut bytes = read_if_there(&file);
        self.sidecar_hash = bytes.as_ref().ok().and_then(|bytes| bytes.as_deref().map(xxh3_64));
        if let Some(edits) = self.edits.as_ref().filter(|edits| edits.exists()) {
            let unmigrated = filed_by_path::migrate(edits, &self.photo, self.sidecar_hash);
            self.filed = data_folder::find(edits, &self.photo, self.sidecar_hash);
            if let Some(elsewhere) = self.filed.as_ref().map(|filed| filed.file.clone()).or(unmigrated) {
                // The edit in the data folder went on from that sidecar.
                self.own.extend(self.sidecar_hash.map(|hash| (file, hash)));
                bytes = read_if_there(&elsewhere);
                file = elsewhere;
            }
        }
        let Some(bytes) = bytes? else { return Ok(None) };
        self.own.push((file.clone(), xxh3_64(&bytes)));
        Ok(Some(Found { file, bytes }))
    }

    /// `notices` hears of each backup.
    pub fn store(&mut self, sidecar: &Sidecar, notices: &mut Vec<String>) -> Result<Stored, Error> {
        let file = sidecar_path(&self.photo);
        let bytes = sidecar.to_json(folder_of(&file));
        let written = self.write(&file, &bytes, notices);
        match written {
            Ok(()) if self.photo.exists() => {
                self.sidecar_hash = Some(xxh3_64(&bytes));
                if let Some(filed) = self.filed.take() {
                    // An edit that was made elsewhere stays for the memory card that this photo was copied from. But
                    // after an undo to the very sidecar that it superseded, it would count here again.
                    let was_made_here = self.identify().is_ok_and(|photo| filed.was_made_at(&photo));
                    if was_made_here || filed.superseded == self.sidecar_hash {
                        self.remove(&filed, notices)?;
                    }
                }
                Ok(Stored::Beside)
            }
            // A sidecar without its photo may never be read again.
            Ok(()) => {
                if let Err(error) = self.file_in_data_folder(sidecar, notices) {
                    log::warn!("{error}");
                }
                Ok(Stored::Beside)
            }
            Err(beside) => {
                if let Ok(Some(found)) = read_if_there(&file) {
                    self.sidecar_hash = Some(xxh3_64(&found));
                }
                match self.file_in_data_folder(sidecar, notices) {
                    Ok(()) => Ok(Stored::InDataFolder(beside)),
                    Err(elsewhere) => Err(Error::Nowhere { beside: beside.into(), elsewhere: elsewhere.into() }),
                }
            }
        }
    }

    fn identify(&mut self) -> Result<PhotoIdentity, Error> {
        if self.identity.is_none() {
            self.identify_photo();
        }
        self.identity.clone().ok_or(Error::NoPhoto)
    }

    fn file_in_data_folder(&mut self, sidecar: &Sidecar, notices: &mut Vec<String>) -> Result<(), Error> {
        let edits = self.edits.clone().ok_or(Error::NoDataFolder)?;
        let photo = self.identify()?;
        let filed = FiledEdit::prepare(&edits, &photo, self.sidecar_hash);
        self.write(&filed.file, &sidecar.to_json(folder_of(&filed.file)), notices)?;
        // The edit that this one went on from is out of date, unless an identical photo elsewhere still has it.
        if let Some(old) = self.filed.replace(filed.clone())
            && old != filed
            && (old.was_made_at(&photo) || !old.has_its_photo())
        {
            self.remove(&old, notices)?;
        }
        Ok(())
    }

    fn remove(&mut self, filed: &FiledEdit, notices: &mut Vec<String>) -> Result<(), Error> {
        let file = &filed.file;
        let Some(found) = read_if_there(file)? else { return Ok(()) };
        self.keep_before_replacing(file, &found, notices)?;
        std::fs::remove_file(file).map_err(|cause| Error::Remove { file: file.clone(), cause })?;
        std::fs::remove_file(filed.path_note()).ok();
        // This fails while the folder holds other edits.
        std::fs::remove_dir(folder_of(file)).ok();
        Ok(())
    }

    fn write(&mut self, file: &Path, bytes: &[u8], notices: &mut Vec<String>) -> Result<(), Error> {
        // It could not be read again.
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::TooLarge);
        }
        let _lock = lock_folder(folder_of(file));
        if let Some(found) = read_if_there(file)?.filter(|found| found != bytes) {
            self.keep_before_replacing(file, &found, notices)?;
        }
        io::write_file(file, bytes, true)?;
        self.take_as_own(file, bytes);
        Ok(())
    }

    /// Backs up a file that is of an older format, is damaged, or is another window's.
    fn keep_before_replacing(&mut self, file: &Path, found: &[u8], notices: &mut Vec<String>) -> Result<(), Error> {
        // A write that keeps failing must not make a backup at each try.
        if self.backed_up == Some(xxh3_64(found)) {
            return Ok(());
        }
        let mut backup = back_up_if_older(file, found)?;
        if !self.own.contains(&(file.to_owned(), xxh3_64(found))) {
            let kept = backup.map_or_else(|| back_up(file, found), Ok)?;
            notices.push(format!(
                "The sidecar held another edit, perhaps from another window. That one is kept as {}.",
                kept.display()
            ));
            backup = Some(kept);
        }
        if backup.is_some() {
            self.backed_up = Some(xxh3_64(found));
        }
        Ok(())
    }

    fn take_as_own(&mut self, file: &Path, bytes: &[u8]) {
        self.own.retain(|(other, _)| other != file);
        self.own.push((file.to_owned(), xxh3_64(bytes)));
    }
}

/// Keeps another window from writing between the look and the write, where the system can lock a folder. A stopped
/// process may hold the lock for ever, so this gives up after half a second.
fn lock_folder(folder: &Path) -> Option<File> {
    for _ in 0..50 {
        match try_lock_folder(folder) {
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            outcome => return outcome.ok(),
        }
    }
    None
}

#[cfg(not(windows))]
fn try_lock_folder(folder: &Path) -> Result<File, TryLockError> {
    let folder = File::open(folder).map_err(TryLockError::Error)?;
    folder.try_lock()?;
    Ok(folder)
}

/// Windows cannot lock a folder. A hidden file stands in, which only one process can open and which goes when closed.
#[cfg(windows)]
fn try_lock_folder(folder: &Path) -> Result<File, TryLockError> {
    use std::os::windows::fs::OpenOptionsExt;

    const HIDDEN: u32 = 2;
    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).attributes(HIDDEN).custom_flags(DELETE_ON_CLOSE);
    options.open(folder.join(".darkslide-lock")).map_err(|error| match error.raw_os_error() {
        Some(SHARING_VIOLATION) => TryLockError::WouldBlock,
        _ => TryLockError::Error(error),
    })
}
