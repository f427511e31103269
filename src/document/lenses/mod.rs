//! Lens profiles for photos: where the data is, which profile a photo gets, and what the user chose.
//!
//! [`Lenses`] reads Lensfun's data once, when a photo first needs it. [`Lenses::report`] says what there is for a photo,
//! and `answers` stores that in its steps.

mod answers;
mod coefficients;
mod report;
mod settings;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub use answers::{FRINGES, NOT_CORRECTED, OUTDATED, PROFILE, look_again, starting_steps};
pub use report::{LensReport, LensRequest};
use settings::LensSettings;

use super::UserDirs;
use crate::io::lensfun::Database;

/// Where packages put the data. What `lensfun-update-data` has fetched is newer, so it comes first.
const SYSTEM_FOLDERS: [&str; 5] = [
    "/var/lib/lensfun-updates",
    "/usr/local/share/lensfun",
    "/usr/share/lensfun",
    "/opt/homebrew/share/lensfun",
    "/opt/local/share/lensfun",
];
/// Each of those has a subfolder for each format of the data.
const FORMAT_FOLDERS: [&str; 2] = ["version_1", "version_2"];

/// For any thread. The default has no data, and remembers nothing past its own life.
#[derive(Default)]
pub struct Lenses(Mutex<State>);

#[derive(Default)]
struct State {
    settings: LensSettings,
    settings_file: Option<PathBuf>,
    /// Why the settings could not be read.
    settings_problem: Option<String>,
    /// From the command line or the environment. It goes before the one in the settings.
    named_folder: Option<PathBuf>,
    /// Where to look if no folder is named. The first that is there counts.
    usual_folders: Vec<PathBuf>,
    /// Where Lensfun has the user's own measurements.
    own_folder: Option<PathBuf>,
    /// Shared, so that it is read without holding the lock.
    database: Arc<OnceLock<Arc<Database>>>,
}

impl Lenses {
    /// Uses the user's settings, and the data in `named_folder` or else where this system has it.
    pub fn configure(&self, user_dirs: &UserDirs, named_folder: Option<PathBuf>) {
        let settings_file = user_dirs.config.as_ref().map(|folder| folder.join("lenses.json"));
        let settings = settings_file.as_deref().map_or(Ok(LensSettings::default()), LensSettings::load);
        let own_folder = user_dirs.data.as_ref().map(|ours| ours.with_file_name("lensfun"));
        let updates = own_folder.iter().map(|folder| folder.join("updates"));
        *self.state() = State {
            settings_problem: settings.as_ref().err().cloned(),
            settings: settings.unwrap_or_default(),
            settings_file,
            named_folder,
            usual_folders: updates.chain(SYSTEM_FOLDERS.map(PathBuf::from)).collect(),
            own_folder,
            database: Arc::default(),
        };
    }

    /// Takes the data from this folder from now on, also after a restart. Reads it, to refuse a folder without any.
    pub fn use_folder(&self, folder: PathBuf) -> Result<(), String> {
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        if Database::read(&with_formats(&folder)).lenses.is_empty() {
            return Err(format!("{} holds none of Lensfun's XML files", folder.display()));
        }
        let mut state = self.state();
        state.named_folder = None;
        state.database = Arc::default();
        state.change_settings(|settings| settings.folder = Some(folder.clone()))
    }

    /// From now on, a photo that names its lens `written` gets the profile `title`, or with `None` the usual one.
    pub fn remember(&self, written: &str, title: Option<&str>) -> Result<(), String> {
        self.state().change_settings(|settings| {
            match title {
                Some(title) => settings.choices.insert(written.to_owned(), title.to_owned()),
                None => settings.choices.remove(written),
            };
        })
    }

    /// The name of each lens that there is a profile for, in order.
    pub fn titles(&self) -> Vec<String> {
        let mut titles: Vec<String> = self.database().lenses.iter().map(|lens| lens.title.clone()).collect();
        titles.sort_by(|a, b| alphanumeric_sort::compare_str(a, b));
        titles.dedup();
        titles
    }

    /// Reads the data on a thread of its own, so that it is there when the first photo has been decoded.
    pub fn read_ahead(self: &Arc<Self>) {
        let lenses = self.clone();
        std::thread::spawn(move || lenses.database());
    }

    fn database(&self) -> Arc<Database> {
        let state = self.state();
        let database = state.database.clone();
        let named = state.folder().cloned();
        let usual = state.usual_folders.clone();
        let own = state.own_folder.clone();
        drop(state);
        let read = || {
            let folders = match named {
                Some(folder) => with_formats(&folder),
                None => {
                    let installed = usual.iter().find_map(|folder| format_folder(folder));
                    own.into_iter().filter(|folder| folder.is_dir()).chain(installed).collect()
                }
            };
            Arc::new(Database::read(&folders))
        };
        database.get_or_init(read).clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn folder(&self) -> Option<&PathBuf> {
        self.named_folder.as_ref().or(self.settings.folder.as_ref())
    }

    /// Changes the file as it is now, since another window may have changed it.
    fn change_settings(&mut self, change: impl Fn(&mut LensSettings)) -> Result<(), String> {
        change(&mut self.settings);
        let Some(file) = &self.settings_file else { return Ok(()) };
        let mut stored = LensSettings::load(file)?;
        change(&mut stored);
        stored.store(file)
    }
}

fn format_folder(folder: &Path) -> Option<PathBuf> {
    FORMAT_FOLDERS.into_iter().map(|format| folder.join(format)).find(|folder| folder.is_dir())
}

/// A folder that the user named may hold the files, or be the one above them, or be a copy of Lensfun's repository.
fn with_formats(folder: &Path) -> Vec<PathBuf> {
    let in_repository = Some(folder.join("data").join("db")).filter(|folder| folder.is_dir());
    [folder.to_owned()].into_iter().chain(format_folder(folder)).chain(in_repository).collect()
}
