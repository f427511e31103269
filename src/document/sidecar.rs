//! The recipe that lies beside a photo, and the thread that keeps it current.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::io;
use crate::recipe::Recipe;

/// During a drag, the least time between two writes.
const PAUSE: Duration = Duration::from_millis(250);

pub fn path(photo: &Path) -> PathBuf {
    photo.with_added_extension("darkslide.json")
}

pub struct Stored {
    pub recipe: Recipe,
    pub bytes: Vec<u8>,
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

pub fn read_recipe(file: &Path) -> Result<Stored, String> {
    let failed = |problem: String| format!("cannot read the recipe {}: {problem}", file.display());
    let bytes = std::fs::read(file).map_err(|error| failed(error.to_string()))?;
    Ok(Stored { recipe: Recipe::from_json(&bytes, folder(file)).map_err(failed)?, bytes })
}

pub fn recipe_bytes(recipe: &Recipe, file: &Path) -> Vec<u8> {
    recipe.to_json(folder(file))
}

pub fn load(photo: &Path) -> Result<Option<Stored>, String> {
    let file = path(photo);
    file.exists().then(|| read_recipe(&file)).transpose()
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SaveState {
    #[default]
    Untouched,
    Saving,
    Saved,
    Failed(String),
}

#[derive(Default)]
struct Shared {
    pending: Option<Recipe>,
    state: SaveState,
    notices: Vec<String>,
    closing: bool,
}

#[derive(Default)]
struct Mailbox(Mutex<Shared>, Condvar);

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Writes the newest recipe it was given. Dropping it waits for the last write.
pub struct Autosave {
    mailbox: Arc<Mailbox>,
    thread: Option<JoinHandle<()>>,
}

impl Autosave {
    /// `known` is the file's content as far as the editor's recipe came from it. Anything else found there is kept.
    pub fn start(file: PathBuf, mut known: Option<Vec<u8>>, wake: impl Fn() + Send + 'static) -> Self {
        let mailbox = Arc::new(Mailbox::default());
        let theirs = Arc::clone(&mailbox);
        let thread = std::thread::spawn(move || {
            loop {
                let waited = theirs.1.wait_while(theirs.lock(), |shared| shared.pending.is_none() && !shared.closing);
                let Some(recipe) = waited.unwrap_or_else(PoisonError::into_inner).pending.take() else { return };
                let mut notices = Vec::new();
                let written = write(&file, &recipe, &mut known, &mut notices);
                let mut shared = theirs.lock();
                shared.notices.append(&mut notices);
                shared.state = match written {
                    Err(problem) => SaveState::Failed(problem),
                    Ok(()) if shared.pending.is_some() => SaveState::Saving,
                    Ok(()) => SaveState::Saved,
                };
                wake();
                drop(theirs.1.wait_timeout_while(shared, PAUSE, |shared| !shared.closing));
            }
        });
        Self { mailbox, thread: Some(thread) }
    }

    pub fn save(&self, recipe: Recipe) {
        let mut shared = self.mailbox.lock();
        shared.pending = Some(recipe);
        if !matches!(shared.state, SaveState::Failed(_)) {
            shared.state = SaveState::Saving;
        }
        self.mailbox.1.notify_one();
    }

    pub fn state(&self) -> SaveState {
        self.mailbox.lock().state.clone()
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.mailbox.lock().notices)
    }
}

impl Drop for Autosave {
    fn drop(&mut self) {
        self.mailbox.lock().closing = true;
        self.mailbox.1.notify_one();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn write(file: &Path, recipe: &Recipe, known: &mut Option<Vec<u8>>, notices: &mut Vec<String>) -> Result<(), String> {
    let bytes = recipe_bytes(recipe, file);
    match std::fs::read(file) {
        // Damaged, from a newer version, or written by another window.
        Ok(found) if Some(&found) != known.as_ref() && found != bytes => {
            let backup = super::export::unused_path(folder(file), file.file_name().unwrap_or_default(), "bak");
            io::write_file(&backup, &found, false).map_err(|error| error.to_string())?;
            notices.push(format!("The sidecar held another edit. That one is kept as {}.", backup.display()));
            *known = Some(found);
        }
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            return Err(format!("{}: {error}", file.display()));
        }
        _ => {}
    }
    io::write_file(file, &bytes, true).map_err(|error| error.to_string())?;
    *known = Some(bytes);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{Document, Start};
    use crate::testing::{recipe, write_photo};

    fn open(photo: &Path) -> Document {
        Document::open(photo, &Start::default(), || {}).unwrap()
    }

    fn edit(document: &mut Document, step: &str) {
        document.change(|current| *current = recipe(&[step]));
        document.commit();
    }

    #[test]
    fn viewing_writes_nothing_and_the_last_edit_returns() {
        let folder = tempfile::tempdir().unwrap();
        let photo = write_photo(folder.path(), "a.png");
        drop(open(&photo));
        assert!(!path(&photo).exists());
        let mut document = open(&photo);
        (1..=9).for_each(|sigma| edit(&mut document, &format!("blur:sigma={sigma}")));
        document.undo();
        drop(document);
        assert_eq!(*open(&photo).recipe(), recipe(&["blur:sigma=8"]));
        assert_eq!(path(&photo), folder.path().join("a.png.darkslide.json"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }

    #[test]
    fn a_sidecar_that_is_not_ours_is_kept_before_it_is_replaced() {
        let other_window = String::from_utf8(recipe(&["canny"]).to_json(Path::new(""))).unwrap();
        for (foreign, early) in [("{ damaged", true), (r#"{"version": 99}"#, true), (other_window.as_str(), false)] {
            let folder = tempfile::tempdir().unwrap();
            let photo = write_photo(folder.path(), "a.png");
            if early {
                std::fs::write(path(&photo), foreign).unwrap();
            }
            let mut document = open(&photo);
            assert_eq!(document.notes.len(), usize::from(early));
            std::fs::write(path(&photo), foreign).unwrap();
            edit(&mut document, "blur");
            drop(document);
            assert_eq!(std::fs::read_to_string(folder.path().join("a.png.darkslide.json.bak")).unwrap(), foreign);
            assert_eq!(*open(&photo).recipe(), recipe(&["blur"]));
        }
    }

    #[test]
    fn a_failed_save_is_reported_and_the_edit_stays() {
        let folder = tempfile::tempdir().unwrap();
        let photo = write_photo(folder.path(), "a.png");
        let (woken, wakes) = std::sync::mpsc::channel();
        let mut document =
            Document::open(&photo, &Start::default(), move || woken.send(()).unwrap_or_default()).unwrap();
        std::fs::create_dir(path(&photo)).unwrap();
        edit(&mut document, "blur");
        wakes.recv().unwrap();
        assert!(document.unsaved().unwrap().contains("a.png.darkslide.json"));
        assert_eq!(*document.recipe(), recipe(&["blur"]));
    }
}
