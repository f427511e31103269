//! The edits of every photo that this window has touched, and the thread that keeps their sidecars current.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::sidecar;
use super::storage::{Storage, Stored, folder_of};
use super::{Places, file_name};
use crate::pipeline::Edit;
use crate::recipe::{Recipe, Step};

/// During a drag, the least time between two writes.
const PAUSE: Duration = Duration::from_millis(250);
/// Between tries at an edit that is only in memory.
const RETRY: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SaveState {
    #[default]
    Untouched,
    Saving,
    Saved,
    /// In the user's data folder.
    Elsewhere,
    Failed(String),
}

struct Entry {
    recipe: Recipe,
    storage: Storage,
    /// The next write must keep what it finds, because the edit did not start from that.
    sets_aside: bool,
    /// The photo was missing at the last write, and the user has been told.
    is_gone: bool,
    state: SaveState,
    /// The clock at the last change, and at the change that is on disk.
    changed: u64,
    written: u64,
    /// The clock when the steps last changed.
    revision: u64,
    not_before: Option<Instant>,
}

impl Entry {
    fn new(storage: Storage) -> Self {
        Self {
            recipe: Recipe::default(),
            storage,
            sets_aside: false,
            is_gone: false,
            state: SaveState::Untouched,
            changed: 0,
            written: 0,
            revision: 0,
            not_before: None,
        }
    }

    fn is_dirty(&self) -> bool {
        self.changed != self.written
    }
}

#[derive(Default)]
struct Ledger {
    entries: HashMap<PathBuf, Entry>,
    clock: u64,
    notices: Vec<String>,
    /// The last folder that was said to be unwritable.
    unwritable: PathBuf,
    closing: bool,
}

struct Shared {
    ledger: Mutex<Ledger>,
    changed: Condvar,
    places: Places,
}

/// A handle for any thread. Only `find`, `open` and `load` wait for the disk.
#[derive(Clone)]
pub struct Edits(Arc<Shared>);

impl Edits {
    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The photo's newest edit, saved or not.
    pub fn find(&self, photo: &Path) -> Result<Option<Recipe>, String> {
        let unsaved = self.ledger().entries.get(photo).filter(|entry| entry.is_dirty()).map(|e| e.recipe.clone());
        if unsaved.is_some() { Ok(unsaved) } else { sidecar::find(photo, &self.0.places) }
    }

    /// Decodes the photo, and pairs it with its newest edit.
    pub fn open(&self, photo: &Path) -> Result<Edit, String> {
        let picture = super::decode(photo)?;
        Ok(Edit { recipe: self.find(photo)?.unwrap_or_else(|| Recipe::unedited(&picture)), picture })
    }

    /// Reads the sidecar, so that the photo can be changed. If it cannot be read, the photo is `unedited`.
    pub fn load(&self, photo: &Path, unedited: Recipe) -> Result<(), String> {
        let clocks = |ledger: &Ledger| ledger.entries.get(photo).map(|entry| (entry.changed, entry.written));
        let before = clocks(&self.ledger());
        if before.is_some_and(|(changed, written)| changed != written) {
            return Ok(());
        }
        let mut storage = Storage::new(photo, &self.0.places);
        storage.identify_photo();
        let found = sidecar::load(&mut storage);
        let recipe = found.clone().ok().flatten().unwrap_or(unedited);
        let mut ledger = self.ledger();
        if clocks(&ledger) == before {
            ledger.clock += 1;
            let clock = ledger.clock;
            let entry = ledger.entries.entry(photo.to_owned()).or_insert_with(|| Entry::new(storage.clone()));
            if before.is_some() && entry.recipe.steps != recipe.steps {
                entry.revision = clock;
            }
            entry.state = if storage.is_in_data_folder() { SaveState::Elsewhere } else { SaveState::Untouched };
            entry.recipe = recipe;
            entry.storage = storage;
        }
        found.map(drop)
    }

    /// `None` if the photo has not been loaded.
    pub fn read<T>(&self, photo: &Path, read: impl FnOnce(&Recipe) -> T) -> Option<T> {
        self.ledger().entries.get(photo).map(|entry| read(&entry.recipe))
    }

    /// Changes a loaded photo's recipe, and has it saved if that made a difference.
    pub fn change<T>(&self, photo: &Path, change: impl FnOnce(&mut Recipe) -> T) -> Option<T> {
        self.change_entry(photo, |entry| change(&mut entry.recipe))
    }

    /// If the steps are not the `old` that the caller expects, the sidecar is kept before it is replaced.
    pub(super) fn replace_steps(&self, photo: &Path, old: &[Step], new: Vec<Step>) {
        self.change_entry(photo, |entry| {
            entry.sets_aside |= entry.recipe.steps != old && entry.recipe.steps != new;
            entry.recipe.steps = new;
        });
    }

    fn change_entry<T>(&self, photo: &Path, change: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        let Ledger { entries, clock, .. } = &mut *self.ledger();
        let entry = entries.get_mut(photo)?;
        let before = entry.recipe.clone();
        let result = change(entry);
        if entry.recipe != before {
            *clock += 1;
            entry.changed = *clock;
            if entry.recipe.steps != before.steps {
                entry.revision = *clock;
            }
            if matches!(entry.state, SaveState::Untouched | SaveState::Saved) {
                entry.state = SaveState::Saving;
            }
            self.0.changed.notify_one();
        }
        Some(result)
    }

    /// A number that changes whenever the photo's steps do.
    pub fn revision(&self, photo: &Path) -> u64 {
        self.ledger().entries.get(photo).map_or(0, |entry| entry.revision)
    }

    pub fn state(&self, photo: &Path) -> SaveState {
        self.ledger().entries.get(photo).map(|entry| entry.state.clone()).unwrap_or_default()
    }

    /// Writes what is waiting without the usual pause.
    pub fn hurry(&self) {
        self.ledger().entries.values_mut().for_each(|entry| entry.not_before = None);
        self.0.changed.notify_one();
    }

    /// Whether a write that may yet succeed is waiting.
    pub fn is_busy(&self) -> bool {
        self.ledger().entries.values().any(|entry| entry.is_dirty() && !matches!(entry.state, SaveState::Failed(_)))
    }

    /// The photos whose edits are only in memory, in words, and why.
    pub fn unsaved(&self) -> Option<(String, String)> {
        let ledger = self.ledger();
        let failures = ledger.entries.iter().filter_map(|(photo, entry)| match &entry.state {
            SaveState::Failed(problem) => Some((photo, problem)),
            _ => None,
        });
        let (photo, problem) = failures.clone().min()?;
        let count = failures.count();
        Some((if count == 1 { file_name(photo) } else { format!("{count} photos") }, problem.clone()))
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.ledger().notices)
    }

    /// Waits for a photo whose write is due. The newest change goes first, so that a long paste delays no slider.
    fn next(&self) -> Option<(PathBuf, Recipe, Storage, u64)> {
        let mut ledger = self.ledger();
        loop {
            let (now, closing) = (Instant::now(), ledger.closing);
            let dirty = ledger.entries.iter_mut().filter(|(_, entry)| entry.is_dirty());
            let (due, later): (Vec<_>, Vec<_>) = dirty.partition(|(_, entry)| entry.not_before <= Some(now));
            if let Some((photo, entry)) = due.into_iter().max_by_key(|(_, entry)| entry.changed) {
                if std::mem::take(&mut entry.sets_aside) {
                    entry.storage.disown();
                }
                return Some((photo.clone(), entry.recipe.clone(), entry.storage.clone(), entry.changed));
            }
            ledger = match later.iter().filter_map(|(_, entry)| entry.not_before).min() {
                _ if closing => return None,
                Some(time) => self.0.changed.wait_timeout(ledger, time - now).unwrap_or_else(PoisonError::into_inner).0,
                None => self.0.changed.wait(ledger).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }

    fn write_all(&self, wake: impl Fn()) {
        while let Some((photo, recipe, mut storage, clock)) = self.next() {
            let (started, mut news) = (Instant::now(), Vec::new());
            let result = storage.store(|folder| recipe.to_json(folder), &mut news);
            let is_gone = matches!(photo.try_exists(), Ok(false));
            let mut ledger = self.ledger();
            let Ledger { entries, notices, unwritable, closing, .. } = &mut *ledger;
            let Some(entry) = entries.get_mut(&photo) else { continue };
            if let Ok(Stored::InDataFolder(problem)) = &result
                && !is_gone
                && unwritable != folder_of(&photo)
            {
                *unwritable = folder_of(&photo).to_owned();
                let folder = self.0.places.edits().unwrap_or_default();
                news.push(format!(
                    "Edits go to your data folder, {}, since the sidecar failed: {problem}",
                    folder.display()
                ));
            }
            if !std::mem::replace(&mut entry.is_gone, is_gone) && is_gone {
                let kept = if storage.is_in_data_folder() {
                    "Its edit is kept for when it turns up"
                } else {
                    "Its edit stays behind"
                };
                news.push(format!(
                    "{} has been moved or deleted. {kept}, and it can be exported until you leave it.",
                    photo.display()
                ));
            }
            entry.storage = storage;
            entry.not_before = match result {
                Ok(_) => (!*closing).then(|| started + PAUSE),
                Err(_) => Some(Instant::now() + RETRY),
            };
            // At exit, a failed write has had its last try.
            if result.is_ok() || (*closing && entry.changed == clock) {
                entry.written = clock;
            }
            let state = match result {
                Err(problem) => SaveState::Failed(problem.to_string()),
                Ok(Stored::InDataFolder(_)) => SaveState::Elsewhere,
                Ok(Stored::Beside) if entry.is_dirty() => SaveState::Saving,
                Ok(Stored::Beside) => SaveState::Saved,
            };
            let is_repeat = matches!(state, SaveState::Failed(_)) && entry.state == state;
            entry.state = state;
            notices.append(&mut news);
            drop(ledger);
            if !is_repeat {
                wake();
            }
        }
    }
}

/// The thread that writes. Dropping it waits for the last write.
pub struct Autosave {
    pub edits: Edits,
    thread: Option<JoinHandle<()>>,
}

impl Autosave {
    /// `wake` is called when the state of saving changes.
    pub fn start(places: Places, wake: impl Fn() + Send + 'static) -> Self {
        let edits = Edits(Arc::new(Shared { ledger: Mutex::default(), changed: Condvar::new(), places }));
        let theirs = edits.clone();
        Self { edits, thread: Some(std::thread::spawn(move || theirs.write_all(wake))) }
    }
}

impl Drop for Autosave {
    fn drop(&mut self) {
        let mut ledger = self.edits.ledger();
        ledger.closing = true;
        ledger.entries.values_mut().for_each(|entry| entry.not_before = None);
        drop(ledger);
        self.edits.0.changed.notify_one();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
