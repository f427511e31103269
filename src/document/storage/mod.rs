//! Where a photo's sidecar is kept: beside the photo or, where that cannot be written, in the user's data folder.
//!
//! This module moves bytes, and never replaces a file that it has not seen before without keeping a copy.

mod data_folder;
mod filed_by_path;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::{Places, file_name};
use crate::io;
use data_folder::{Content, FiledEdit};

const SUFFIX: &str = ".darkslide.json";

/// Of a sidecar's bytes, or of a path.
type Hash = u64;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", file.display())]
    Read { file: PathBuf, cause: std::io::Error },
    #[error("cannot read {}: it is a link to a file that is missing", .0.display())]
    BrokenLink(PathBuf),
    #[error("{0}")]
    Write(String),
    #[error("{beside}; {elsewhere}")]
    Nowhere { beside: Box<Error>, elsewhere: Box<Error> },
}

/// A link to a photo shares the photo's sidecar, unless it has one of its own.
pub fn sidecar_path(photo: &Path) -> PathBuf {
    let beside = |photo: &Path| photo.with_added_extension(&SUFFIX[1..]);
    let is_there = |file: &Path| file.symlink_metadata().is_ok();
    if photo.is_symlink()
        && !is_there(&beside(photo))
        && let Ok(real) = photo.canonicalize()
        && is_there(&beside(&real))
    {
        return beside(&real);
    }
    beside(photo)
}

/// Whether the file has a sidecar's name, or is a link to one that has.
pub fn is_sidecar(file: &Path) -> bool {
    let is_named_so = |file: &Path| file_name(file).to_lowercase().ends_with(SUFFIX);
    is_named_so(file) || file.canonicalize().is_ok_and(|real| is_named_so(&real))
}

/// Whether anything is stored for the photo, readable or not.
pub fn has_sidecar(photo: &Path, places: &Places) -> bool {
    !matches!(Storage::new(photo, places).load(), Ok(None))
}

/// Where the relative paths in a recipe file start.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// `None` if there is no such file.
fn read(file: &Path) -> Result<Option<Vec<u8>>, Error> {
    match std::fs::read(file) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause) if !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(Error::Read { file: file.to_owned(), cause })
        }
        Err(_) if file.is_symlink() => Err(Error::BrokenLink(file.to_owned())),
        Err(_) => Ok(None),
    }
}

/// Writes `bytes`, which `file` holds now, beside it under a name that is free. Returns that name.
pub fn back_up(file: &Path, bytes: &[u8]) -> Result<PathBuf, Error> {
    let backup = super::export::unused_path(folder_of(file), file.file_name().unwrap_or_default(), "bak");
    io::write_file(&backup, bytes, false).map_err(|error| Error::Write(error.to_string()))?;
    Ok(backup)
}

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
pub struct Storage {
    photo: PathBuf,
    /// In the data folder.
    edits: Option<PathBuf>,
    content: Option<Content>,
    /// The sidecar that lay beside the photo when both were last seen.
    sidecar: Option<Hash>,
    filed: Option<FiledEdit>,
    /// The files that the present edit came from or went to. Only these are replaced without a backup.
    own: Vec<(PathBuf, Hash)>,
}

impl Storage {
    pub fn new(photo: &Path, places: &Places) -> Self {
        Self {
            photo: photo.to_owned(),
            edits: places.edits(),
            content: None,
            sidecar: None,
            filed: None,
            own: Vec::new(),
        }
    }

    /// Reads the whole photo now, so that its edit can be filed even after it has been moved or its card pulled.
    pub fn identify_photo(&mut self) {
        self.content = self.edits.as_ref().and_then(|_| Content::of(&self.photo));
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
        let mut bytes = read(&file);
        self.sidecar = bytes.as_ref().ok().and_then(|bytes| bytes.as_deref().map(xxh3_64));
        if let Some(edits) = self.edits.as_ref().filter(|edits| edits.exists()) {
            let unmigrated = filed_by_path::migrate(edits, &self.photo, self.sidecar);
            self.filed = data_folder::find(edits, &self.photo, self.sidecar);
            if let Some(elsewhere) = self.filed.as_ref().map(|filed| filed.file.clone()).or(unmigrated) {
                // The edit in the data folder went on from that sidecar.
                self.own.extend(self.sidecar.map(|hash| (file, hash)));
                bytes = read(&elsewhere);
                file = elsewhere;
            }
        }
        let Some(bytes) = bytes? else { return Ok(None) };
        self.own.push((file.clone(), xxh3_64(&bytes)));
        Ok(Some(Found { file, bytes }))
    }

    /// `bytes_for` gives the sidecar for a folder. `notices` hears of each backup.
    pub fn store(&mut self, bytes_for: impl Fn(&Path) -> Vec<u8>, notices: &mut Vec<String>) -> Result<Stored, Error> {
        let file = sidecar_path(&self.photo);
        let bytes = bytes_for(folder_of(&file));
        let written = self.write(&file, &bytes, notices);
        match written {
            Ok(()) if self.photo.exists() => {
                self.sidecar = Some(xxh3_64(&bytes));
                self.retire_filed(notices)?;
                Ok(Stored::Beside)
            }
            // A sidecar without its photo may never be read again.
            Ok(()) => {
                if let Err(error) = self.file_in_data_folder(bytes_for, notices) {
                    log::warn!("{error}");
                }
                Ok(Stored::Beside)
            }
            Err(beside) => {
                if let Ok(Some(found)) = read(&file) {
                    self.sidecar = Some(xxh3_64(&found));
                }
                match self.file_in_data_folder(bytes_for, notices) {
                    Ok(()) => Ok(Stored::InDataFolder(beside)),
                    Err(elsewhere) => Err(Error::Nowhere { beside: beside.into(), elsewhere: elsewhere.into() }),
                }
            }
        }
    }

    fn file_in_data_folder(
        &mut self,
        bytes_for: impl Fn(&Path) -> Vec<u8>,
        notices: &mut Vec<String>,
    ) -> Result<(), Error> {
        if self.content.is_none() {
            self.identify_photo();
        }
        let edits = self.edits.as_ref().ok_or(Error::Write("there is no data folder".to_owned()))?;
        let content = self.content.ok_or(Error::Write("the photo cannot be read".to_owned()))?;
        let filed = FiledEdit::new(edits, &self.photo, content, self.sidecar);
        // If this fails, so does the write, which says why.
        std::fs::create_dir_all(folder_of(&filed.file)).ok();
        self.write(&filed.file, &bytes_for(folder_of(&filed.file)), notices)?;
        if self.filed.as_ref() != Some(&filed) {
            self.remove_filed(notices)?;
        }
        self.filed = Some(filed);
        Ok(())
    }

    /// Removes the edit in the data folder, now that the sidecar has taken over.
    fn retire_filed(&mut self, notices: &mut Vec<String>) -> Result<(), Error> {
        // After an undo to the very sidecar that it superseded, it would count again at the next opening.
        if let Some(filed) = self.filed.take_if(|filed| filed.superseded == self.sidecar) {
            return self.remove(&filed.file, notices);
        }
        self.remove_filed(notices)
    }

    fn remove_filed(&mut self, notices: &mut Vec<String>) -> Result<(), Error> {
        match self.filed.take() {
            Some(filed) if !filed.serves_another_copy(&self.photo) => self.remove(&filed.file, notices),
            _ => Ok(()),
        }
    }

    fn remove(&mut self, file: &Path, notices: &mut Vec<String>) -> Result<(), Error> {
        let Some(found) = read(file)? else { return Ok(()) };
        self.keep_if_foreign(file, &found, notices)?;
        std::fs::remove_file(file)
            .map_err(|error| Error::Write(format!("cannot remove {}: {error}", file.display())))?;
        // This fails while the folder holds other edits.
        std::fs::remove_dir(folder_of(file)).ok();
        Ok(())
    }

    fn write(&mut self, file: &Path, bytes: &[u8], notices: &mut Vec<String>) -> Result<(), Error> {
        let _lock = lock_folder(folder_of(file));
        if let Some(found) = read(file)?.filter(|found| found != bytes) {
            self.keep_if_foreign(file, &found, notices)?;
        }
        io::write_file(file, bytes, true).map_err(|error| Error::Write(error.to_string()))?;
        self.take_as_own(file, bytes);
        Ok(())
    }

    /// Backs up a file that is damaged, or is another window's.
    fn keep_if_foreign(&mut self, file: &Path, found: &[u8], notices: &mut Vec<String>) -> Result<(), Error> {
        if !self.own.contains(&(file.to_owned(), xxh3_64(found))) {
            let backup = back_up(file, found)?;
            notices.push(format!("The sidecar held another edit. That one is kept as {}.", backup.display()));
            self.take_as_own(file, found);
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
fn lock_folder(folder: &Path) -> Option<std::fs::File> {
    let folder = std::fs::File::open(folder).ok()?;
    for _ in 0..50 {
        match folder.try_lock() {
            Err(std::fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            _ => return Some(folder),
        }
    }
    None
}
