//! The sidecars of every photo that this window has touched, and the thread that keeps their files current.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::error::Error;
use super::files::{SidecarFiles, Stored};
use super::sidecar;
use crate::document::paths::{file_name, folder_of};
use crate::document::resources::decode;
use crate::document::{PhotoId, Resources, Subject, UserDirs};
use crate::io::xmp_file;
use crate::pipeline::{Edit, Jobs};
use crate::recipe::Sidecar;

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

/// Counts the changes to all photos, and so puts them in order.
type Tick = u64;

struct Entry {
    sidecar: Sidecar,
    files: SidecarFiles,
    /// The next write must back up what it finds, because the edit did not start from that.
    needs_backup: bool,
    /// The photo was missing at the last write, and the user has been told.
    is_gone: bool,
    state: SaveState,
    last_change: Tick,
    /// The change that is on disk.
    last_written: Tick,
    /// When the steps last changed.
    revision: Tick,
    not_before: Option<Instant>,
}

impl Entry {
    fn new(sidecar: Sidecar, files: SidecarFiles) -> Self {
        Self {
            state: if files.is_in_data_folder() { SaveState::Elsewhere } else { SaveState::Untouched },
            sidecar,
            files,
            needs_backup: false,
            is_gone: false,
            last_change: 0,
            last_written: 0,
            revision: 0,
            not_before: None,
        }
    }

    fn is_dirty(&self) -> bool {
        self.last_change != self.last_written
    }

    fn failure(&self) -> Option<&str> {
        if let SaveState::Failed(problem) = &self.state { Some(problem) } else { None }
    }
}

fn have_same_steps(a: &Sidecar, b: &Sidecar) -> bool {
    a.variants().map(|variant| &variant.recipe).eq(b.variants().map(|variant| &variant.recipe))
}

/// A write that the thread does without holding the lock.
struct Write {
    photo: PathBuf,
    sidecar: Sidecar,
    files: SidecarFiles,
    change: Tick,
    started: Instant,
}

#[derive(Default)]
struct State {
    entries: HashMap<PathBuf, Entry>,
    clock: Tick,
    notices: Vec<String>,
    /// The last folder that was said to be unwritable.
    unwritable: PathBuf,
    /// The photos whose sidecars have changed since the window last asked.
    changed: HashSet<PathBuf>,
    /// Marks and descriptions also go into an XMP sidecar.
    keeps_xmp: bool,
    closing: bool,
}

impl State {
    fn make_all_due(&mut self) {
        for entry in self.entries.values_mut() {
            entry.not_before = None;
        }
    }

    /// The newest change goes first, so that a long paste delays no slider.
    fn take_due(&mut self, now: Instant) -> Option<Write> {
        let due = self
            .entries
            .iter_mut()
            .filter(|(_, entry)| entry.is_dirty() && entry.not_before.is_none_or(|time| time <= now));
        let (photo, entry) = due.max_by_key(|(_, entry)| entry.last_change)?;
        if std::mem::take(&mut entry.needs_backup) {
            entry.files.disown();
        }
        Some(Write {
            photo: photo.clone(),
            sidecar: entry.sidecar.clone(),
            files: entry.files.clone(),
            change: entry.last_change,
            started: now,
        })
    }

    /// Notes how a write went. Returns false if it only failed as it did before.
    fn record(&mut self, write: Write, result: Result<Stored, Error>, is_gone: bool, user_dirs: &UserDirs) -> bool {
        let Write { photo, mut files, change, started, .. } = write;
        let Some(entry) = self.entries.get_mut(&photo) else { return false };
        if let Ok(Stored::InDataFolder(problem)) = &result
            && !is_gone
            && self.unwritable != folder_of(&photo)
        {
            self.unwritable = folder_of(&photo).to_owned();
            let folder = user_dirs.edits().unwrap_or_default();
            self.notices.push(format!(
                "Edits go to your data folder, {}, since the sidecar failed: {problem}",
                folder.display()
            ));
        }
        if is_gone && !entry.is_gone {
            let fate = if files.is_in_data_folder() { "is kept for when it turns up" } else { "stays behind" };
            self.notices.push(format!(
                "{} has been moved or deleted. Its edit {fate}, and it can be exported until you leave it.",
                photo.display()
            ));
        }
        entry.is_gone = is_gone;
        files.adopt_identity(&entry.files);
        entry.files = files;
        entry.not_before = match result {
            Ok(_) if self.closing => None,
            Ok(_) => Some(started + PAUSE),
            Err(_) => Some(Instant::now() + RETRY),
        };
        // The window is closing, and must not wait for ever for a write that keeps failing.
        let was_last_try = self.closing && entry.last_change == change;
        if result.is_ok() || was_last_try {
            entry.last_written = change;
        }
        let state = match result {
            Err(error) => SaveState::Failed(error.to_string()),
            Ok(Stored::InDataFolder(_)) => SaveState::Elsewhere,
            Ok(Stored::Beside) if entry.is_dirty() => SaveState::Saving,
            Ok(Stored::Beside) => SaveState::Saved,
        };
        let is_repeated_failure = entry.failure().is_some() && entry.state == state;
        entry.state = state;
        if let Some(problem) = entry.failure()
            && !is_repeated_failure
        {
            log::error!("cannot save the edit of {}: {problem}", photo.display());
        }
        !is_repeated_failure
    }
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    user_dirs: UserDirs,
    resources: Resources,
}

/// A handle for any thread. Only `find`, `open` and the `load`s wait for the disk.
#[derive(Clone)]
pub struct Edits(Arc<Shared>);

impl Edits {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn resources(&self) -> &Resources {
        &self.0.resources
    }

    /// The photo's newest sidecar, saved or not.
    pub fn find(&self, photo: &Path) -> Result<Sidecar, Error> {
        if let Some(entry) = self.lock().entries.get(photo).filter(|entry| entry.is_dirty()) {
            return Ok(entry.sidecar.clone());
        }
        sidecar::find(photo, &self.0.user_dirs, &self.0.resources.registry())
    }

    /// Decodes the photo, and pairs it with its newest edit.
    pub fn open(&self, photo: &PhotoId, jobs: &Jobs) -> Result<Edit, String> {
        let picture = decode(&photo.path)?;
        let saved = self.find(&photo.path).map_err(|error| error.to_string())?.of_copy(photo.copy).main.recipe;
        let subject = Subject { picture: &picture, resources: self.resources(), jobs };
        subject.edit(saved).map_err(|problem| format!("{photo}: {problem}"))
    }

    /// Reads the sidecar of a photo that is being opened. If that fails, the photo is unedited, and can still be changed.
    pub fn load(&self, photo: &Path) -> Result<(), Error> {
        let mut files = SidecarFiles::new(photo, &self.0.user_dirs);
        files.identify_photo();
        if let Some(note) = sidecar::note_on_passed_over(photo, &self.0.user_dirs) {
            self.lock().notices.push(format!("{}: {note}", file_name(photo)));
        }
        self.load_from(photo, files)
    }

    /// The same without reading the photo itself, which only a write to the data folder then needs. It is for one
    /// change that follows at once.
    pub fn load_briefly(&self, photo: &Path) -> Result<(), Error> {
        let mut files = SidecarFiles::new(photo, &self.0.user_dirs);
        let known = self.lock().entries.get(photo).map(|entry| entry.files.clone());
        if let Some(known) = known {
            files.adopt_identity(&known);
            files.forget_replaced_photo();
        }
        self.load_from(photo, files)
    }

    fn load_from(&self, photo: &Path, mut files: SidecarFiles) -> Result<(), Error> {
        let last_change = match self.lock().entries.get_mut(photo) {
            Some(entry) if entry.is_dirty() => {
                entry.files.adopt_identity(&files);
                return Ok(());
            }
            entry => entry.map(|entry| entry.last_change),
        };
        let (sidecar, outcome) = match sidecar::load(photo, &mut files, &self.0.resources.registry()) {
            Ok(sidecar) => (sidecar, Ok(())),
            Err(error) => (Sidecar::default(), Err(error)),
        };
        let State { entries, clock, .. } = &mut *self.lock();
        let mut entry = Entry::new(sidecar, files);
        if let Some(old) = entries.get_mut(photo) {
            if Some(old.last_change) != last_change {
                // It was changed while the file was being read, and that change is newer.
                old.files.adopt_identity(&entry.files);
                return outcome;
            }
            *clock += 1;
            entry.revision = if have_same_steps(&old.sidecar, &entry.sidecar) { old.revision } else { *clock };
            entry.needs_backup = old.needs_backup;
            entry.is_gone = old.is_gone;
        }
        entries.insert(photo.to_owned(), entry);
        outcome
    }

    /// `None` if the photo has not been loaded.
    pub fn read<T>(&self, photo: &Path, read: impl FnOnce(&Sidecar) -> T) -> Option<T> {
        self.lock().entries.get(photo).map(|entry| read(&entry.sidecar))
    }

    /// Changes a loaded photo's sidecar, and has it saved if that made a difference.
    pub fn change<T>(&self, photo: &Path, change: impl FnOnce(&mut Sidecar) -> T) -> Option<T> {
        let State { entries, clock, changed, .. } = &mut *self.lock();
        let entry = entries.get_mut(photo)?;
        let before = entry.sidecar.clone();
        let result = change(&mut entry.sidecar);
        if entry.sidecar != before {
            *clock += 1;
            entry.last_change = *clock;
            changed.insert(photo.to_owned());
            if !have_same_steps(&entry.sidecar, &before) {
                entry.revision = *clock;
            }
            if matches!(entry.state, SaveState::Untouched | SaveState::Saved) {
                entry.state = SaveState::Saving;
            }
            self.0.changed.notify_one();
        }
        Some(result)
    }

    /// Has the photo's file backed up before the next write replaces it.
    pub fn back_up_before_next_write(&self, photo: &Path) {
        if let Some(entry) = self.lock().entries.get_mut(photo) {
            entry.needs_backup = true;
        }
    }

    /// A number that changes whenever the photo's steps do.
    pub fn revision(&self, photo: &Path) -> u64 {
        self.lock().entries.get(photo).map_or(0, |entry| entry.revision)
    }

    pub fn state(&self, photo: &Path) -> SaveState {
        self.lock().entries.get(photo).map(|entry| entry.state.clone()).unwrap_or_default()
    }

    /// Writes what is waiting without the usual pause.
    pub fn hurry(&self) {
        self.lock().make_all_due();
        self.0.changed.notify_one();
    }

    /// Whether a write that may yet succeed is waiting.
    pub fn is_busy(&self) -> bool {
        self.lock().entries.values().any(|entry| entry.is_dirty() && entry.failure().is_none())
    }

    /// Blocks, so that no sidecar is written while its photo moves.
    pub fn wait_until_written(&self) {
        self.hurry();
        while self.is_busy() {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// The photos whose edits are only in memory, in words, and why.
    pub fn unsaved(&self) -> Option<(String, String)> {
        let state = self.lock();
        let failures: Vec<_> =
            state.entries.iter().filter_map(|(photo, entry)| Some((photo, entry.failure()?))).collect();
        let &(photo, problem) = failures.iter().min()?;
        let photos = if failures.len() == 1 { file_name(photo) } else { format!("{} photos", failures.len()) };
        Some((photos, problem.to_owned()))
    }

    pub fn take_changed(&self) -> HashSet<PathBuf> {
        std::mem::take(&mut self.lock().changed)
    }

    pub fn keeps_xmp(&self) -> bool {
        self.lock().keeps_xmp
    }

    pub fn keep_xmp(&self, on: bool) {
        self.lock().keeps_xmp = on;
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.lock().notices)
    }

    /// Waits until a write is due. `None` once the window is closing and all is written.
    fn next_write(&self) -> Option<Write> {
        let mut state = self.lock();
        loop {
            let now = Instant::now();
            if let Some(write) = state.take_due(now) {
                return Some(write);
            }
            if state.closing {
                return None;
            }
            let waiting = state.entries.values().filter(|entry| entry.is_dirty());
            state = match waiting.filter_map(|entry| entry.not_before).min() {
                Some(time) => self.0.changed.wait_timeout(state, time - now).unwrap_or_else(PoisonError::into_inner).0,
                None => self.0.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }

    fn write_all(&self, wake: impl Fn()) {
        while let Some(mut write) = self.next_write() {
            let mut notices = Vec::new();
            let result = write.files.store(&write.sidecar, &mut notices);
            let is_gone = matches!(write.photo.try_exists(), Ok(false));
            if self.keeps_xmp() && matches!(result, Ok(Stored::Beside)) && !is_gone {
                notices.extend(xmp_file::write_tags(&write.photo, &write.sidecar.main.tags).err());
            }
            let mut state = self.lock();
            state.notices.append(&mut notices);
            let is_news = state.record(write, result, is_gone, &self.0.user_dirs);
            drop(state);
            if is_news {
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
    pub fn start(user_dirs: UserDirs, resources: Resources, wake: impl Fn() + Send + 'static) -> Self {
        let edits = Edits(Arc::new(Shared { state: Mutex::default(), changed: Condvar::new(), user_dirs, resources }));
        let for_thread = edits.clone();
        Self { edits, thread: Some(std::thread::spawn(move || for_thread.write_all(wake))) }
    }
}

impl Drop for Autosave {
    fn drop(&mut self) {
        let mut state = self.edits.lock();
        state.closing = true;
        state.make_all_due();
        drop(state);
        self.edits.0.changed.notify_one();
        if let Some(thread) = self.thread.take() {
            // A panic there has been reported already.
            let _ = thread.join();
        }
    }
}
