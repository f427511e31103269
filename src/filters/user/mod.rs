//! The user's own kernels. Only files that the user installed or named are ever read as source: a recipe holds just a
//! name and a hash.

mod header;
mod kernel;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use kernel::{UserKernel, explain, hash, parse, read_source, reporting};

use super::Filter;

struct Installed {
    filters: Vec<(PathBuf, &'static Filter)>,
    /// The hashes of sources that may not run until the user says so.
    stopped: Vec<String>,
}

fn state() -> MutexGuard<'static, Installed> {
    static INSTALLED: Mutex<Installed> = Mutex::new(Installed { filters: Vec::new(), stopped: Vec::new() });
    INSTALLED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The newest version of each, with its file.
pub fn installed() -> Vec<(PathBuf, &'static Filter)> {
    state().filters.clone()
}

pub fn filters() -> impl Iterator<Item = &'static Filter> {
    installed().into_iter().map(|(_, filter)| filter)
}

pub fn find(name: &str) -> Option<&'static Filter> {
    filters().find(|filter| filter.name == name)
}

/// Makes `filter` what the file stands for from now on.
pub fn install(file: &Path, filter: &'static Filter) -> Result<(), String> {
    let is_rival = |other: &PathBuf| other.exists() && !crate::io::same_file(other, file);
    if let Some((other, _)) =
        installed().into_iter().find(|(other, known)| known.name == filter.name && is_rival(other))
    {
        return Err(format!("{}:1: {} has the name {} already", file.display(), other.display(), filter.name));
    }
    let filters = &mut state().filters;
    filters.retain(|(other, known)| other != file && known.name != filter.name);
    filters.push((file.to_owned(), filter));
    filters.sort_by_key(|(_, filter)| filter.name);
    Ok(())
}

pub fn load(file: &Path) -> Result<&'static Filter, String> {
    parse(file, &read_source(file)?).and_then(|filter| install(file, filter).map(|()| filter))
}

/// The `.cl` files in a folder, by name. Hidden ones are editors' scratch files.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    crate::io::files_in(folder, &["cl"]).unwrap_or_default()
}

pub fn is_stopped(hash: &str) -> bool {
    state().stopped.iter().any(|stopped| stopped == hash)
}

pub fn set_stopped(hash: &str, stopped: bool) {
    let list = &mut state().stopped;
    list.retain(|other| other != hash);
    list.extend(stopped.then(|| hash.to_owned()));
}
